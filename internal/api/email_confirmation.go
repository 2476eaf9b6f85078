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

// Confirmation emails go to addresses that have not agreed to get any, so only a few are sent in an hour.
const (
	confirmationsPerUser    = 20
	confirmationsPerAddress = 5
)

var (
	userConfirmationLimit = hourlyLimit{
		name:  "confirmations:user",
		limit: confirmationsPerUser,
		what:  "confirmation emails an hour are sent for a user",
	}
	addressConfirmationLimit = hourlyLimit{
		name:  "confirmations:address",
		limit: confirmationsPerAddress,
		what:  "confirmation emails an hour are sent to an address",
	}
)

// prepareEmailChannel gives a new email channel the secret for its links, and asks the owner of the address to
// confirm it if they must. It does nothing for other channels.
// Call it before the channel is saved, so that a failure leaves nothing to clean up.
func (s *server) prepareEmailChannel(ctx context.Context, who caller, created *schemas.Channel) error {
	if created.GetKind() != schemas.ChannelKind_CHANNEL_KIND_EMAIL {
		return nil
	}
	created.Secret = channel.NewSecret()
	created.Unconfirmed = s.mustConfirm(who.User)
	if !created.GetUnconfirmed() {
		return nil
	}
	return s.askToConfirm(ctx, created)
}

// mustConfirm reports whether an address that the user adds gets alerts only once its owner has agreed.
func (s *server) mustConfirm(user *schemas.User) bool {
	return s.config.SMTP.Confirm && !user.GetAdmin()
}

// askToConfirm sends the confirmation email, within the hourly limits.
func (s *server) askToConfirm(ctx context.Context, to *schemas.Channel) error {
	if err := s.countHourly(ctx, userConfirmationLimit, ident.Format(to.GetUserId())); err != nil {
		return err
	}
	addressHash := sha256.Sum256([]byte(strings.ToLower(to.GetAddress())))
	if err := s.countHourly(ctx, addressConfirmationLimit, hex.EncodeToString(addressHash[:])); err != nil {
		return err
	}
	result := s.sender.AskToConfirm(ctx, to)
	switch {
	case result.Gone:
		return invalid("body.address", "%s: check its spelling", result.Cause)
	case result.Result == schemas.Result_RESULT_SENT, result.Result == schemas.Result_RESULT_UNKNOWN:
		return nil
	default:
		return problem(http.StatusServiceUnavailable, "the confirmation email was not sent: %s", result.Cause)
	}
}
