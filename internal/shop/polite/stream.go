package polite

import (
	"context"
	"net/http"
	"time"
)

// Stream is a store's answer whose body is read as it arrives, and must be closed.
type Stream struct {
	Status int
	Header http.Header

	answer  *openResponse
	timeout time.Duration
}

// Open is Get for a body of any size. The timeout bounds each silence, and ctx the whole.
// It follows no refresh.
func (c *Client) Open(ctx context.Context, request Request) (*Stream, error) {
	chain, err := c.chainFor(request, "*/*")
	if err != nil {
		return nil, err
	}
	answer, err := chain.follow(ctx)
	if err != nil {
		return nil, err
	}
	return &Stream{Status: answer.StatusCode, Header: answer.Header, answer: answer, timeout: c.timeout}, nil
}

func (s *Stream) Read(buffer []byte) (int, error) {
	s.answer.timer.Reset(s.timeout)
	return s.answer.Body.Read(buffer)
}

// Close ends the request.
func (s *Stream) Close() { s.answer.close() }
