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
	// testSendTimeout ends before the request does, which leaves time to record an attempt that got no answer.
	testSendTimeout  = requestTimeout - 2*time.Second
	turnedOffByOwner = "turned off by its owner"
)

var testMessageLimit = hourlyLimit{
	name:  "tests",
	limit: testsPerHour,
	what:  "test messages an hour are sent for a user",
}

type channelEdit struct {
	Enabled bool `json:"enabled" doc:"Enabling an unconfirmed address sends it the confirmation email again."`
}

type editChannelRequest struct {
	Resource
	Body channelEdit
}

type channelTest struct {
	Result enumName[schemas.Result] `json:"result" doc:"With retry, a real message would be tried again. A test never is."`
	Cause  string                   `json:"cause" doc:"Empty if it was sent."`
}

func (s *server) findChannel(ctx context.Context, userID, id uint64) (*schemas.Channel, error) {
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
	user, id, err := s.ownerAndID(ctx, who, "channel", in.Resource)
	if err != nil {
		return nil, err
	}
	unlock, err := s.lock(ctx, user.GetId())
	if err != nil {
		return nil, err
	}
	defer unlock()
	edited, err := s.findChannel(ctx, user.GetId(), id)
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
	if err := s.writer.PutChannel(ctx, edited); err != nil {
		return nil, brokerOrRedis.failed(err)
	}
	return &reply[Channel]{channelOf(edited)}, nil
}

// testChannel sends a test message. A failure never disables the channel, since the user sees the result at once.
func (s *server) testChannel(ctx context.Context, who caller, in *Resource) (*reply[channelTest], error) {
	user, id, err := s.ownerAndID(ctx, who, "channel", *in)
	if err != nil {
		return nil, err
	}
	to, err := s.findChannel(ctx, user.GetId(), id)
	if err != nil {
		return nil, err
	}
	if reason := to.GetDisabledReason(); reason != "" {
		return nil, problem(http.StatusConflict, "the channel is disabled (%s): enable it first", reason)
	}
	if to.GetUnconfirmed() {
		const detail = "the address is unconfirmed: follow the link in the confirmation email first"
		return nil, problem(http.StatusConflict, detail)
	}
	if err := s.countHourly(ctx, testMessageLimit, ident.Format(user.GetId())); err != nil {
		return nil, err
	}

	attempt := s.sendTestMessage(ctx, to)
	event := &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Attempt{Attempt: attempt}}
	if _, err := pipeline.Deliveries.Publish(ctx, s.pipeline, event); err != nil {
		s.logger.WarnContext(ctx, "a test message could not be recorded", "cause", err)
	}
	return &reply[channelTest]{channelTest{Result: nameOf(attempt.GetResult()), Cause: attempt.GetCause()}}, nil
}

// sendTestMessage tries once to send a test message to a channel.
func (s *server) sendTestMessage(ctx context.Context, to *schemas.Channel) *schemas.Attempt {
	nowMs := time.Now().UnixMilli()
	message := &schemas.Message{
		Id:          ident.New(),
		UserId:      to.GetUserId(),
		ChannelId:   to.GetId(),
		CreatedAtMs: nowMs,
		Alerts: []*schemas.Alert{
			{Id: ident.New(), UserId: to.GetUserId(), Kind: schemas.AlertKind_ALERT_KIND_TEST, ObservedAtMs: nowMs},
		},
	}
	ctx, cancel := context.WithTimeout(ctx, testSendTimeout)
	defer cancel()
	result := s.sender.Send(ctx, to, message, func() error { return nil })
	return &schemas.Attempt{
		MessageId:   message.GetId(),
		UserId:      to.GetUserId(),
		ChannelId:   to.GetId(),
		ChannelKind: to.GetKind(),
		Number:      1,
		Result:      result.Result,
		Cause:       result.Cause,
		AtMs:        nowMs,
	}
}
