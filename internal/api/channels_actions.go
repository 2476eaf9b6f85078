package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	testsPerHour = 30
	// testPatience leaves the request time to record an attempt that was never answered.
	testPatience     = requestTimeout - 2*time.Second
	turnedOffByOwner = "turned off by its owner"
)

type channelEdit struct {
	Enabled bool `json:"enabled" doc:"Enabling an unconfirmed address sends it the confirmation email again."`
}

type editChannelRequest struct {
	Owned
	Body channelEdit
}

type channelTest struct {
	Result named[schemas.Result] `json:"result" doc:"With retry, a real message would be tried again. A test never is."`
	Cause  string                `json:"cause" doc:"Empty if it was sent."`
}

func (s *server) ownChannel(ctx context.Context, userID, id uint64) (*schemas.Channel, error) {
	channels, err := s.catalog.Channels(ctx, userID)
	if err != nil {
		return nil, redisServer.failed(err)
	}
	at := slices.IndexFunc(channels, func(c *schemas.Channel) bool { return c.GetId() == id })
	if at < 0 {
		return nil, notFound("channel", ident.Format(id))
	}
	return channels[at], nil
}

func (s *server) editChannel(ctx context.Context, who caller, in *editChannelRequest) (*reply[Channel], error) {
	user, id, err := s.resolve(ctx, who, "channel", in.Owned)
	if err != nil {
		return nil, err
	}
	unlock, err := s.lock(ctx, user.GetId())
	if err != nil {
		return nil, err
	}
	defer unlock()
	edited, err := s.ownChannel(ctx, user.GetId(), id)
	if err != nil {
		return nil, err
	}
	if in.Body.Enabled && edited.GetUnconfirmed() {
		if err := s.askToConfirm(ctx, edited); err != nil {
			return nil, err
		}
	}
	if in.Body.Enabled {
		edited.DisabledReason = ""
	} else if edited.GetDisabledReason() == "" {
		edited.DisabledReason = turnedOffByOwner
	}
	return &reply[Channel]{channelOf(edited)}, brokerOrRedis.failed(s.writer.PutChannel(ctx, edited))
}

// testChannel changes nothing about the channel, whatever the result: its user is there to read it.
func (s *server) testChannel(ctx context.Context, who caller, in *Owned) (*reply[channelTest], error) {
	user, id, err := s.resolve(ctx, who, "channel", *in)
	if err != nil {
		return nil, err
	}
	to, err := s.ownChannel(ctx, user.GetId(), id)
	switch {
	case err != nil:
		return nil, err
	case to.GetDisabledReason() != "":
		return nil, problem(http.StatusConflict, "the channel is disabled (%s): enable it first", to.GetDisabledReason())
	case to.GetUnconfirmed():
		return nil, problem(http.StatusConflict, "the address is unconfirmed: follow the link in the confirmation email first")
	}
	if err := s.ration(ctx, "tests:"+ident.Format(user.GetId()), testsPerHour, "test messages an hour are sent for a user"); err != nil {
		return nil, err
	}

	now := time.Now().UnixMilli()
	message := &schemas.Message{Id: ident.New(), UserId: user.GetId(), ChannelId: id, CreatedAtMs: now, Alerts: []*schemas.Alert{
		{Id: ident.New(), UserId: user.GetId(), Kind: schemas.AlertKind_ALERT_KIND_TEST, ObservedAtMs: now},
	}}
	sending, cancel := context.WithTimeout(ctx, testPatience)
	defer cancel()
	result := s.sender.Send(sending, to, message, func() error { return nil })

	attempt := &schemas.Attempt{
		MessageId: message.GetId(), UserId: user.GetId(), ChannelId: id, ChannelKind: to.GetKind(),
		Number: 1, Result: result.Result, Cause: result.Cause, AtMs: now,
	}
	if _, err := pipeline.Deliveries.Publish(ctx, s.pipeline, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Attempt{Attempt: attempt}}); err != nil {
		s.logger.WarnContext(ctx, "a test message could not be recorded", "cause", err)
	}
	return &reply[channelTest]{channelTest{Result: nameOf(result.Result), Cause: result.Cause}}, nil
}
