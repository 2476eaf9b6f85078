package smtptest

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
)

// Mail is one received message, decoded.
type Mail struct {
	// Greeting is the name that the client gave itself.
	Greeting string
	From     string
	To       []string
	Header   mail.Header
	Subject  string
	// Body is the plain text part.
	Body, HTML string
}

// Decode reads a message's header and parts, for a test that runs a mail server of its own.
func Decode(content io.Reader) (Mail, error) {
	var mail Mail
	err := mail.decode(content)
	return mail, err
}

func (m *Mail) decode(content io.Reader) error {
	message, err := mail.ReadMessage(content)
	if err != nil {
		return err
	}
	m.Header = message.Header
	m.Subject, err = new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject"))
	if err != nil {
		return err
	}
	_, params, err := mime.ParseMediaType(m.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	parts := multipart.NewReader(message.Body, params["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		text, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if strings.HasPrefix(part.Header.Get("Content-Type"), "text/html") {
			m.HTML = string(text)
		} else {
			m.Body = string(text)
		}
	}
}
