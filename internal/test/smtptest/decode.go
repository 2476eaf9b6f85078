package smtptest

import "io"

// Decode reads a message's header and parts, for a mail server that has other habits than this package's.
func Decode(content io.Reader) (Mail, error) {
	var mail Mail
	err := mail.decode(content)
	return mail, err
}
