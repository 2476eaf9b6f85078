package polite

import (
	"context"
	"crypto/tls"
	"net"
	"net/http/httptrace"
	"time"
)

// sendHook verifies a request's permit when its connection is ready, the last moment before the request
// is written. Without it, a slow handshake would bunch requests whose slots were well spaced, and the
// retry that net/http makes silently when a connection drops would use no budget.
type sendHook struct {
	limiter *limiter
	permit  permit
	sentAt  time.Time // Zero until the first attempt.
	err     error     // Why the request was stopped, if it was.
}

// attach returns the context with which the request must be made.
func (h *sendHook) attach(ctx context.Context) context.Context {
	ctx, abort := context.WithCancelCause(ctx)
	gotConn := func(info httptrace.GotConnInfo) {
		h.err = h.ensurePermit(ctx)
		if h.err == nil {
			return
		}
		abort(h.err)
		// HTTP/1 writes before it looks at the context, so its connection must be closed.
		// HTTP/2 looks first, and its connection carries other requests.
		if !isHTTP2(info.Conn) {
			_ = info.Conn.Close()
		}
	}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: gotConn})
}

// ensurePermit waits for a new permit if the last one is used or stale.
func (h *sendHook) ensurePermit(ctx context.Context) (err error) {
	switch {
	case !h.sentAt.IsZero():
		h.permit, err = h.limiter.admitRetry(ctx, h.permit)
	case time.Since(h.permit.due) > permitLife:
		h.permit, err = h.limiter.renew(ctx, h.permit)
	}
	h.sentAt = time.Now()
	return err
}

func isHTTP2(conn net.Conn) bool {
	secure, ok := conn.(*tls.Conn)
	return ok && secure.ConnectionState().NegotiatedProtocol == "h2"
}
