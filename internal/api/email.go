package api

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/schemas"
)

// Confirmation emails go to addresses that have not agreed to any, so they are rationed.
const (
	confirmationWindow      = time.Hour
	confirmationsPerUser    = 20
	confirmationsPerAddress = 5
)

// enrolEmail readies a new channel, if it is an email address, and asks its owner to confirm it.
// It comes before the channel is stored, so that a failure leaves nothing to clean up.
func (s *server) enrolEmail(ctx context.Context, who caller, made *schemas.Channel) error {
	if made.GetKind() != schemas.ChannelKind_CHANNEL_KIND_EMAIL {
		return nil
	}
	made.Secret, made.Unconfirmed = channel.NewSecret(), s.mustConfirm(who.User)
	if !made.GetUnconfirmed() {
		return nil
	}
	return s.askToConfirm(ctx, made)
}

func (s *server) mustConfirm(user *schemas.User) bool { return s.confirmEmail && !user.GetAdmin() }

func (s *server) askToConfirm(ctx context.Context, to *schemas.Channel) error {
	if err := s.spendConfirmation(ctx, "user:"+ident.Format(to.GetUserId()), confirmationsPerUser, "for a user"); err != nil {
		return err
	}
	address := sha256.Sum256([]byte(strings.ToLower(to.GetAddress())))
	if err := s.spendConfirmation(ctx, "address:"+hex.EncodeToString(address[:]), confirmationsPerAddress, "to an address"); err != nil {
		return err
	}
	switch result := s.sender.AskToConfirm(ctx, to); {
	case result.Gone:
		return invalid("body.address", "%s: check its spelling", result.Cause)
	case result.Result == schemas.Result_RESULT_SENT, result.Result == schemas.Result_RESULT_UNKNOWN:
		return nil
	default:
		return problem(http.StatusServiceUnavailable, "the confirmation email was not sent: %s", result.Cause)
	}
}

func (s *server) spendConfirmation(ctx context.Context, name string, limit int64, scope string) error {
	key, pipe := "pt:confirmations:"+name, s.pipeline.Redis().TxPipeline()
	pipe.SetNX(ctx, key, 0, confirmationWindow)
	count, left := pipe.Incr(ctx, key), pipe.TTL(ctx, key)
	if _, err := pipe.Exec(ctx); err != nil {
		return redisServer.failed(err)
	}
	if count.Val() <= limit {
		return nil
	}
	refusal := problem(http.StatusTooManyRequests, "at most %d confirmation emails an hour are sent %s: use one that has arrived, or try again later", limit, scope)
	return huma.ErrorWithHeaders(refusal, http.Header{"Retry-After": {strconv.Itoa(int(math.Ceil(left.Val().Seconds())))}})
}
