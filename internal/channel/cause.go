package channel

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"syscall"
)

// networkCause describes a connection error in new words, since the error's own text names hosts and URLs.
func networkCause(ctx context.Context, peer string, err error) string {
	var (
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
	)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return "sending was interrupted"
	case ctx.Err() != nil:
		return peer + " did not answer in time"
	case errors.As(err, &lookup):
		return "the name of " + peer + " could not be resolved"
	case errors.As(err, &certificate):
		return "the TLS certificate of " + peer + " is not trusted"
	case errors.As(err, &notTLS):
		return peer + " does not speak TLS on that port"
	case errors.Is(err, syscall.ECONNREFUSED):
		return peer + " refused the connection"
	}
	return "the connection to " + peer + " failed"
}
