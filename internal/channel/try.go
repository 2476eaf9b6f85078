package channel

import (
	"context"
	"errors"
	"net"
	netmail "net/mail"
	"strings"
)

// Try does all that sending an email does before it names a recipient: it connects, starts TLS, logs in
// and names the sender. It reports whether the connection was encrypted. Its error holds no secret.
func (s SMTP) Try(ctx context.Context) (encrypted bool, err error) {
	from, err := netmail.ParseAddress(s.From)
	if err != nil {
		return false, errors.New("smtp.from is not an email address")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.address())
	if err != nil {
		return false, errors.New(judgeSMTP(ctx, err).Cause)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	domain := from.Address[strings.LastIndexByte(from.Address, '@')+1:]
	sender := &email{server: s}
	client, err := sender.openEnvelope(conn, &letter{from: envelope(from.Address), domain: domain})
	if err != nil {
		return false, errors.New(judgeSender(ctx, err).Cause)
	}
	_, encrypted = client.TLSConnectionState()
	_ = client.Quit() // The server has accepted everything, however the goodbye goes.
	return encrypted, nil
}
