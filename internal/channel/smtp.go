package channel

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail/smtp"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
)

// The values of SMTP.TLS.
const (
	// tlsAuto is implicit on port 465, and elsewhere STARTTLS if the server offers it.
	tlsAuto     = "auto"
	tlsStart    = "starttls"
	tlsImplicit = "implicit"
	tlsNone     = "none"
)

const (
	implicitTLSPort    = 465
	submissionPort     = 587
	codeLoginNeeded    = 530
	codeBadCredentials = 535
	codeMailboxFull    = 552
)

// Some refusals of a recipient are about something else. They are known by their RFC 3463 status, or by their words.
var (
	blamesSender = regexp.MustCompile(`(?i)^5\.1\.[78]\b|\brelay(ing)? (not|denied|access)|unable to relay|sender (verify|address)|authentication required`)
	// notTheAddress is a policy or a full mailbox.
	notTheAddress = regexp.MustCompile(`^5\.(7\.|2\.2\b)`)
)

// mailServer is the SMTP server that email goes through.
type mailServer config.SMTP

// setupError is a mismatch between the config and the server, worded for the operator.
type setupError string

func (e setupError) Error() string { return string(e) }

// post drives the SMTP dialogue itself, to commit as late as it can and to know how far a broken one got.
func (e *email) post(ctx context.Context, letter *letter, commit func() error) Result {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", e.server.address())
	if err != nil {
		return judgeSMTP(ctx, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	client, err := e.openEnvelope(conn, letter)
	if err != nil {
		return judgeSender(ctx, err)
	}
	if err := client.Rcpt(letter.to); err != nil {
		return judgeRecipient(ctx, err)
	}
	if err := commit(); err != nil {
		return retry("the attempt could not be recorded, so nothing was sent")
	}
	data, err := client.Data()
	if err != nil {
		return judgeSMTP(ctx, err)
	}
	if _, err := letter.content.WriteTo(data); err != nil {
		return judgeSMTP(ctx, err)
	}
	if err := data.Close(); err != nil {
		if reply := new(textproto.Error); errors.As(err, &reply) {
			return judgeSMTP(ctx, err)
		}
		return Result{Result: schemas.Result_RESULT_UNKNOWN, Cause: "the mail server did not say whether it took the message"}
	}
	_ = client.Quit() // The message is accepted, however the goodbye goes.
	return sent()
}

// greet starts a session that is as secure as the config asks.
func (e *email) greet(conn net.Conn, domain string) (*smtp.Client, error) {
	secure := &tls.Config{ServerName: e.server.Host, RootCAs: e.roots, MinVersion: tls.VersionTLS12}
	if e.server.implicitTLS() {
		conn = tls.Client(conn, secure)
	}
	client, err := smtp.NewClient(conn, e.server.Host)
	if err != nil {
		return nil, err
	}
	if err := client.Hello(domain); err != nil {
		return nil, err
	}
	if e.server.implicitTLS() || e.server.TLS == tlsNone {
		return client, nil
	}
	if offered, _ := client.Extension("STARTTLS"); offered {
		return client, client.StartTLS(secure)
	}
	if e.server.TLS == tlsStart {
		return nil, setupError("the mail server does not offer STARTTLS: check smtp.port and smtp.tls")
	}
	return client, nil
}

func (e *email) openEnvelope(conn net.Conn, letter *letter) (*smtp.Client, error) {
	client, err := e.greet(conn, letter.domain)
	if err != nil {
		return nil, err
	}
	if err := e.server.logIn(client); err != nil {
		return nil, err
	}
	return client, client.Mail(letter.from)
}

// check refuses a misspelt mode, which would otherwise allow a connection without TLS.
func (s mailServer) check() error {
	if !slices.Contains([]string{"", tlsAuto, tlsStart, tlsImplicit, tlsNone}, s.TLS) {
		return fmt.Errorf("smtp.tls cannot be %.40q: write auto, starttls, implicit or none", s.TLS)
	}
	return nil
}

func (s mailServer) logIn(client *smtp.Client) error {
	if s.Username == "" {
		return nil
	}
	inClear := s.TLS == tlsNone || s.Host == "localhost" || net.ParseIP(s.Host).IsLoopback()
	if _, encrypted := client.TLSConnectionState(); !encrypted && !inClear {
		return setupError("the mail server offers no TLS: set smtp.tls to none to send the password without it")
	}
	_, offered := client.Extension("AUTH")
	switch mechanisms := strings.Fields(offered); {
	case slices.Contains(mechanisms, "PLAIN"):
		return client.Auth(smtp.PlainAuth("", s.Username, s.Password.Reveal(), s.Host, inClear))
	case slices.Contains(mechanisms, "LOGIN"):
		return client.Auth(smtp.LoginAuth(s.Username, s.Password.Reveal(), s.Host, inClear))
	}
	return setupError("the mail server offers neither PLAIN nor LOGIN: check smtp.username and smtp.tls")
}

func (s mailServer) implicitTLS() bool {
	return s.TLS == tlsImplicit || s.Port == implicitTLSPort && (s.TLS == tlsAuto || s.TLS == "")
}

func (s mailServer) address() string {
	port := s.Port
	switch {
	case port == 0 && s.TLS == tlsImplicit:
		port = implicitTLSPort
	case port == 0:
		port = submissionPort
	}
	return net.JoinHostPort(s.Host, strconv.Itoa(port))
}

// judgeSender retries every refusal that comes before the recipient is named, since the operator can mend it.
func judgeSender(ctx context.Context, err error) Result {
	result := judgeSMTP(ctx, err)
	if reply, refused := errors.AsType[*textproto.Error](err); refused && result.Result == schemas.Result_RESULT_FAILED {
		return retry(fmt.Sprintf("the mail server refused the sender with %d: the operator should check smtp.from, the login and its right to relay", reply.Code))
	}
	return result
}

// judgeRecipient gives up on an address that is refused for good, but never for the operator's fault.
func judgeRecipient(ctx context.Context, err error) Result {
	result := judgeSMTP(ctx, err)
	switch reply, refused := errors.AsType[*textproto.Error](err); {
	case !refused || result.Result != schemas.Result_RESULT_FAILED:
	case blamesSender.MatchString(reply.Msg):
		return judgeSender(ctx, err)
	case reply.Code != codeMailboxFull && !notTheAddress.MatchString(reply.Msg):
		return addressGone(fmt.Sprintf("the mail server refused the address with %d", reply.Code))
	}
	return result
}

// judgeSMTP judges an error that left the message undelivered. It gives only
// a reply's code, since servers quote addresses in the text.
func judgeSMTP(ctx context.Context, err error) Result {
	var (
		setup setupError
		reply *textproto.Error
	)
	switch {
	case errors.As(err, &setup):
		return retry(setup.Error())
	case !errors.As(err, &reply):
		return retry(networkCause(ctx, "the mail server", err))
	case reply.Code == codeLoginNeeded, reply.Code == codeBadCredentials:
		return retry(fmt.Sprintf("the mail server answered %d: check smtp.username and smtp.password", reply.Code))
	case reply.Code >= 500:
		return failed(fmt.Sprintf("the mail server refused the message with %d", reply.Code))
	}
	return retry(fmt.Sprintf("the mail server answered %d", reply.Code))
}
