// Package channel delivers messages to users. Each kind of channel is one file behind the carrier interface.
package channel

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
)

// sendTimeout bounds one attempt, from connecting to the last reply.
const sendTimeout = 20 * time.Second

// Options configure a Sender.
type Options struct {
	// AllowPrivate lets the URLs that users give reach private and loopback addresses.
	AllowPrivate bool
	SMTP         config.SMTP
	FCM          config.FCM
	APNs         config.APNs
	// PublicURL is where users reach this installation. It may be empty.
	PublicURL string
}

// OptionsOf picks the channels' settings from a config.
func OptionsOf(cfg config.Config) Options {
	return Options{
		AllowPrivate: cfg.Fetch.AllowPrivate,
		SMTP:         cfg.SMTP,
		FCM:          cfg.FCM,
		APNs:         cfg.APNs,
		PublicURL:    cfg.PublicURL,
	}
}

// Result is how one attempt ended.
type Result struct {
	Result schemas.Result
	// Cause is in words for people, and never holds an address or a secret.
	Cause string
	// RetryAt is the earliest next try that the receiver allows, or zero.
	RetryAt time.Time
	// Gone means that the receiver wants no more messages, so the channel should be disabled.
	Gone bool
}

type carrier interface {
	validate(address string) error
	send(ctx context.Context, to *schemas.Channel, message *schemas.Message, commit func() error) Result
}

// Sender sends over every kind of channel. It is safe for concurrent use.
type Sender struct {
	carriers map[schemas.ChannelKind]carrier
}

// New makes a Sender. It reads the keys that opts name (see Check), and connects to nothing until it sends.
func New(opts Options) *Sender {
	return &Sender{carriers: map[schemas.ChannelKind]carrier{
		schemas.ChannelKind_CHANNEL_KIND_WEBHOOK:  webhook{usersReceiver("the webhook", opts.AllowPrivate)},
		schemas.ChannelKind_CHANNEL_KIND_NTFY:     ntfy{usersReceiver("the ntfy server", opts.AllowPrivate), opts.PublicURL},
		schemas.ChannelKind_CHANNEL_KIND_WEB_PUSH: webPush{usersReceiver("the push service", opts.AllowPrivate), opts.PublicURL},
		schemas.ChannelKind_CHANNEL_KIND_FCM:      newFCM(opts.FCM, opts.PublicURL),
		schemas.ChannelKind_CHANNEL_KIND_APNS:     newAPNs(opts.APNs, opts.PublicURL),
		schemas.ChannelKind_CHANNEL_KIND_EMAIL:    &email{server: mailServer(opts.SMTP), publicURL: opts.PublicURL},
	}}
}

// Repeatable reports whether the receiver can recognise a message that is sent twice.
func Repeatable(kind schemas.ChannelKind) bool {
	return kind != schemas.ChannelKind_CHANNEL_KIND_EMAIL
}

// Validate reports why a channel of this kind and address could never be sent to.
func (s *Sender) Validate(kind schemas.ChannelKind, address string) error {
	carrier, known := s.carriers[kind]
	if !known {
		return fmt.Errorf("unknown kind of channel: use one of %s", strings.Join(enum.Names[schemas.ChannelKind](), ", "))
	}
	return carrier.validate(address)
}

// Send makes one attempt. For a kind that is not Repeatable it calls commit just
// before the point of no return, and sends nothing if that fails.
func (s *Sender) Send(ctx context.Context, to *schemas.Channel, message *schemas.Message, commit func() error) Result {
	carrier, known := s.carriers[to.GetKind()]
	switch {
	case !known:
		return failed("this version cannot send to that kind of channel")
	case len(message.GetAlerts()) == 0:
		return failed("the message has no notifications")
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return carrier.send(ctx, to, message, commit)
}

func sent() Result { return Result{Result: schemas.Result_RESULT_SENT} }

func retry(cause string) Result { return Result{Result: schemas.Result_RESULT_RETRY, Cause: cause} }

func failed(cause string) Result { return Result{Result: schemas.Result_RESULT_FAILED, Cause: cause} }
