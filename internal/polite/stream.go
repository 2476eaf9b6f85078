package polite

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// Stream is a store's answer whose body is read as it arrives, and must be closed.
type Stream struct {
	Status int
	Header http.Header

	answer  *answer
	timeout time.Duration
}

// Open is Get for a body of any size. The timeout bounds each silence, and ctx the whole.
func (c *Client) Open(ctx context.Context, request Request) (*Stream, error) {
	address, err := url.Parse(request.URL)
	if err != nil {
		return nil, errors.New("not a web address") // Unquoted, since a feed's may hold a key.
	}
	header := request.header()
	header.Set("Accept", "*/*")
	answer, err := c.follow(ctx, address, header, c.admitPage)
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
