package channel

import (
	"context"
	"errors"
	"fmt"
	"net/textproto"
	"regexp"

	"github.com/pricetide/pricetide/schemas"
)

// Some refusals of a recipient are not about the address. They are known by their RFC 3463 status or their words.
var (
	// blamesSender matches a refusal of the sender, of relaying, or for lack of a login.
	blamesSender = regexp.MustCompile(`(?i)^5\.1\.[78]\b|\brelay(ing)? (not|denied|access)|unable to relay|` +
		`sender (verify|address)|authentication required`)
	// notTheAddress matches a refusal by policy, or for a full mailbox.
	notTheAddress = regexp.MustCompile(`^5\.(7\.|2\.2\b)`)
)

// setupError is a mismatch between the config and the server, worded for the operator.
type setupError string

func (e setupError) Error() string { return string(e) }

// senderResult retries every refusal that comes before the recipient is named, since the operator can fix it.
func senderResult(ctx context.Context, err error) Result {
	result := smtpResult(ctx, err)
	reply, refused := errors.AsType[*textproto.Error](err)
	if refused && result.Result == schemas.Result_RESULT_FAILED {
		const remedy = "the operator should check smtp.from, the login and its right to relay"
		return retryLater(fmt.Sprintf("the mail server refused the sender with %d: %s", reply.Code, remedy))
	}
	return result
}

// recipientResult disables an address that is refused for good, but never for a fault of the operator's.
func recipientResult(ctx context.Context, err error) Result {
	result := smtpResult(ctx, err)
	switch reply, refused := errors.AsType[*textproto.Error](err); {
	case !refused || result.Result != schemas.Result_RESULT_FAILED:
	case blamesSender.MatchString(reply.Msg):
		return senderResult(ctx, err)
	case reply.Code != codeMailboxFull && !notTheAddress.MatchString(reply.Msg):
		return addressGone(fmt.Sprintf("the mail server refused the address with %d", reply.Code))
	}
	return result
}

// smtpResult is the Result of an error that left the message undelivered. Its Cause has only
// a reply's code, since servers quote addresses in the text.
func smtpResult(ctx context.Context, err error) Result {
	var (
		setup setupError
		reply *textproto.Error
	)
	switch {
	case errors.As(err, &setup):
		return retryLater(setup.Error())
	case !errors.As(err, &reply):
		return retryLater(networkCause(ctx, "the mail server", err))
	case reply.Code == codeLoginNeeded, reply.Code == codeBadCredentials:
		return retryLater(fmt.Sprintf("the mail server answered %d: check smtp.username and smtp.password", reply.Code))
	case reply.Code >= codePermanent:
		return failed(fmt.Sprintf("the mail server refused the message with %d", reply.Code))
	}
	return retryLater(fmt.Sprintf("the mail server answered %d", reply.Code))
}
