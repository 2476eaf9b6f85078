package api

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/schemas"
)

// Confirmation emails go to addresses that have not agreed to any, so they are rationed.
const (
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
	if err := s.ration(ctx, "confirmations:user:"+ident.Format(to.GetUserId()), confirmationsPerUser, "confirmation emails an hour are sent for a user"); err != nil {
		return err
	}
	address := sha256.Sum256([]byte(strings.ToLower(to.GetAddress())))
	if err := s.ration(ctx, "confirmations:address:"+hex.EncodeToString(address[:]), confirmationsPerAddress, "confirmation emails an hour are sent to an address"); err != nil {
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
