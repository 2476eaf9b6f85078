// Package smtptest runs a real SMTP server on loopback for tests.
package smtptest

import (
	"crypto/tls"
	"io"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// Options say how the server behaves. The zero value accepts everything, without TLS.
type Options struct {
	// Username and Password are demanded, if set.
	Username, Password string
	// TLS is offered by STARTTLS or, with Implicit, spoken from the start.
	TLS      *tls.Config
	Implicit bool
	// SenderCode, RecipientCode and DataCode, if set, are the replies that refuse a mail at each step.
	SenderCode, RecipientCode, DataCode int
	// HangUp keeps each mail, but closes the connection instead of acknowledging it.
	HangUp bool
}

// Server is a running mail server.
type Server struct {
	Host string
	Port int

	opts  Options
	mu    sync.Mutex
	mails []Mail
}

// Start runs a server until the test ends.
func Start(t testing.TB, opts Options) *Server {
	t.Helper()
	socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	address, _ := socket.Addr().(*net.TCPAddr)
	s := &Server{Host: address.IP.String(), Port: address.Port, opts: opts}

	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return &session{server: s, conn: conn, isLoggedIn: opts.Username == ""}, nil
	}))
	server.AllowInsecureAuth = opts.TLS == nil
	server.TLSConfig = opts.TLS
	var listener net.Listener = socket
	if opts.Implicit {
		listener = tls.NewListener(socket, opts.TLS)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		_ = socket.Close()
	})
	return s
}

// Mails returns what has arrived so far.
func (s *Server) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mails)
}

type session struct {
	server     *Server
	conn       *smtp.Conn
	isLoggedIn bool
	mail       Mail
}

func (s *session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, username, password string) error {
		if username != s.server.opts.Username || password != s.server.opts.Password {
			return smtp.ErrAuthFailed
		}
		s.isLoggedIn = true
		return nil
	}), nil
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if !s.isLoggedIn {
		return smtp.ErrAuthRequired
	}
	if code := s.server.opts.SenderCode; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "not from " + from}
	}
	s.mail.Greeting = s.conn.Hostname()
	s.mail.From = from
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if code := s.server.opts.RecipientCode; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "not for " + to}
	}
	s.mail.To = append(s.mail.To, to)
	return nil
}

func (s *session) Data(content io.Reader) error {
	if code := s.server.opts.DataCode; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "not from " + s.mail.From}
	}
	if err := s.mail.decode(content); err != nil {
		return err
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.mails = append(s.server.mails, s.mail)
	if s.server.opts.HangUp {
		return s.conn.Conn().Close()
	}
	return nil
}

func (s *session) Reset() { s.mail = Mail{} }

func (s *session) Logout() error { return nil }
