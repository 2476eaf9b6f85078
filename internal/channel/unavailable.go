package channel

import (
	"context"

	"github.com/pricetide/pricetide/schemas"
)

// unavailable stands in for a kind of channel that the operator has not set up.
type unavailable struct {
	reason error
	// faulty means that they meant to.
	faulty bool
}

func misconfigured(reason error) unavailable { return unavailable{reason: reason, faulty: true} }

func (u unavailable) validate(string) error { return u.reason }

func (u unavailable) send(context.Context, *schemas.Channel, *schemas.Message, func() error) Result {
	return retry(u.reason.Error())
}

// Check reports settings that are configured but unusable. A process should not start with them.
func (s *Sender) Check() error {
	for _, carrier := range s.carriers {
		var err error
		switch carrier := carrier.(type) {
		case unavailable:
			if carrier.faulty {
				err = carrier.reason
			}
		case *email:
			err = carrier.server.check()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Offers reports whether this installation can send to a kind of channel.
func (s *Sender) Offers(kind schemas.ChannelKind) bool {
	switch carrier := s.carriers[kind].(type) {
	case nil, unavailable:
		return false
	case *email:
		return carrier.server.Host != ""
	}
	return true
}
