package channel

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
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
	// codePermanent is the lowest code of a permanent refusal.
	codePermanent = 500
)

// mailServer is the SMTP server that email goes through.
type mailServer config.SMTP

// post drives the SMTP dialogue itself, to commit as late as it can and to know how far a broken one got.
func (e *email) post(ctx context.Context, out *outgoingMail, commit func() error) Result {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", e.server.address())
	if err != nil {
		return smtpResult(ctx, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	client, err := e.openEnvelope(conn, out)
	if err != nil {
		return senderResult(ctx, err)
	}
	if err := client.Rcpt(out.to); err != nil {
		return recipientResult(ctx, err)
	}
	if err := commit(); err != nil {
		return retryLater("the attempt could not be recorded, so nothing was sent")
	}
	data, err := client.Data()
	if err != nil {
		return smtpResult(ctx, err)
	}
	if _, err := out.content.WriteTo(data); err != nil {
		return smtpResult(ctx, err)
	}
	if err := data.Close(); err != nil {
		if _, replied := errors.AsType[*textproto.Error](err); replied {
			return smtpResult(ctx, err)
		}
		const cause = "the mail server did not say whether it took the message"
		return Result{Result: schemas.Result_RESULT_UNKNOWN, Cause: cause}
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

// openEnvelope does all that comes before the recipient is named: it greets, logs in and names the sender.
func (e *email) openEnvelope(conn net.Conn, out *outgoingMail) (*smtp.Client, error) {
	client, err := e.greet(conn, out.domain)
	if err != nil {
		return nil, err
	}
	if err := e.server.logIn(client); err != nil {
		return nil, err
	}
	return client, client.Mail(out.from)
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
