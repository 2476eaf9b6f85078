package polite

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"time"
)

// answer is a response whose body has yet to be read.
type answer struct {
	*http.Response
	requestedAt time.Time
	release     func()
	timer       *time.Timer // Ends the request when it fires.
	deadline    time.Time   // When the timer was first set to fire.
}

// drain reads a short unwanted body, which lets its connection be used again.
func (a *answer) drain() { _, _ = io.CopyN(io.Discard, a.Body, 16<<10) }

func (a *answer) close() {
	_ = a.Body.Close()
	a.release()
}

// send makes the one request that a ticket admits, and heeds the status.
func (c *Client) send(ctx context.Context, hop Hop, ticket ticket) (*answer, error) {
	timeout := fmt.Errorf("the store took over %s to answer: %w", c.timeout, context.DeadlineExceeded)
	ctx, cancel := context.WithCancelCause(ctx)
	deadline := time.Now().Add(c.timeout)
	timer := time.AfterFunc(c.timeout, func() { cancel(timeout) })
	release := func() {
		timer.Stop()
		cancel(nil)
	}
	departure := &departure{gate: c.gate, ticket: ticket}
	request, err := http.NewRequestWithContext(departure.watch(ctx), hop.Method, hop.URL.String(), bytes.NewReader(hop.Body))
	if err != nil {
		release()
		return nil, err
	}
	request.Header = hop.Header.Clone()
	request.Header.Set("User-Agent", c.userAgent)

	response, err := c.transport.RoundTrip(request) //nolint:bodyclose // The answer owns the body.
	if err != nil {
		release()
		if departure.refusal != nil {
			return nil, departure.refusal
		}
		return nil, fmt.Errorf("requesting from %s: %w", hop.URL.Host, err)
	}
	answer := &answer{
		Response: response, requestedAt: departure.leftAt, release: release, timer: timer, deadline: deadline,
	}
	if err := c.gate.heed(ctx, departure.ticket, response); err != nil {
		answer.close()
		return nil, err
	}
	if hop.Method != http.MethodHead && !isRedirect(response) {
		c.decode(ctx, response)
	}
	return answer, nil
}

// departure checks a ticket when the connection is ready, the last moment
// before a request is written. A slow handshake would bunch requests that were
// admitted apart, and net/http silently sends again when a connection drops.
type departure struct {
	gate    *gate
	ticket  ticket
	leftAt  time.Time
	refusal error
}

func (d *departure) watch(ctx context.Context) context.Context {
	ctx, abort := context.WithCancelCause(ctx)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		if d.refusal = d.check(ctx); d.refusal == nil {
			return
		}
		abort(d.refusal)
		// HTTP/1 writes before it looks at the context. HTTP/2 looks first, and
		// its connection carries other requests.
		if !isHTTP2(info.Conn) {
			_ = info.Conn.Close()
		}
	}})
}

func (d *departure) check(ctx context.Context) (err error) {
	switch {
	case !d.leftAt.IsZero():
		d.ticket, err = d.gate.admitRetry(ctx, d.ticket)
	case time.Since(d.ticket.due) > ticketLife:
		d.ticket, err = d.gate.renew(ctx, d.ticket)
	}
	d.leftAt = time.Now()
	return err
}

func isHTTP2(conn net.Conn) bool {
	secure, ok := conn.(*tls.Conn)
	return ok && secure.ConnectionState().NegotiatedProtocol == "h2"
}
