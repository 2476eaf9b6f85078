package channel

import (
	"context"

	"github.com/pricetide/pricetide/schemas"
)

// unavailable is the driver of a kind of channel that cannot be used in this installation.
type unavailable struct {
	reason error
	// misconfigured is set if the operator has tried to set the kind up.
	misconfigured bool
}

func notSetUp(reason error) unavailable { return unavailable{reason: reason} }

func misconfigured(reason error) unavailable { return unavailable{reason: reason, misconfigured: true} }

func (u unavailable) validate(string) error { return u.reason }

func (u unavailable) send(context.Context, *schemas.Channel, *schemas.Message, func() error) Result {
	return retryLater(u.reason.Error())
}

// Check reports settings that are configured but unusable. A process should not start with them.
func (s *Sender) Check() error {
	for _, driver := range s.drivers {
		var err error
		switch driver := driver.(type) {
		case unavailable:
			if driver.misconfigured {
				err = driver.reason
			}
		case *email:
			err = driver.server.check()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Offers reports whether this installation can send to a kind of channel.
func (s *Sender) Offers(kind schemas.ChannelKind) bool {
	switch driver := s.drivers[kind].(type) {
	case nil, unavailable:
		return false
	case *email:
		return driver.server.Host != ""
	}
	return true
}
