package channel

import (
	"context"
	"errors"
	"net"
	netmail "net/mail"

	"github.com/pricetide/pricetide/internal/config"
)

// TrySMTP does all that sending an email does before it names a recipient: it connects, starts TLS, logs in
// and names the sender. It reports whether the connection was encrypted. Its error holds no secret.
func TrySMTP(ctx context.Context, cfg config.SMTP) (encrypted bool, err error) {
	s := mailServer(cfg)
	from, err := netmail.ParseAddress(s.From)
	if err != nil {
		return false, errors.New("smtp.from is not an email address")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.address())
	if err != nil {
		return false, errors.New(smtpResult(ctx, err).Cause)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	sender := &email{server: s}
	empty := &outgoingMail{from: envelope(from.Address), domain: domainOf(from.Address)}
	client, err := sender.openEnvelope(conn, empty)
	if err != nil {
		return false, errors.New(senderResult(ctx, err).Cause)
	}
	_, encrypted = client.TLSConnectionState()
	_ = client.Quit() // The server has accepted everything, however the goodbye goes.
	return encrypted, nil
}
