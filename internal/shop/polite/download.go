package polite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pricetide/pricetide/internal/shop/spool"
)

// roomRetry is how soon to try again after there was no room for a body.
const roomRetry = time.Second

// Download is a Response whose body waits in the spool, and must be closed.
type Download struct {
	Response
	Spooled *spool.Body
}

// download reads a whole response into the user's share of the spool, and closes the response.
func (c *Client) download(ctx context.Context, user string, answer *openResponse) (*Download, error) {
	defer answer.close()
	if answer.ContentLength > c.maxBody {
		return nil, c.tooLarge()
	}
	body, err := c.spoolBody(ctx, user, answer, c.maxBody+1)
	if err != nil {
		return nil, err
	}
	if body.Size() > c.maxBody {
		body.Close()
		return nil, c.tooLarge()
	}
	response := Response{
		Status:      answer.StatusCode,
		Header:      answer.Header,
		URL:         answer.Request.URL.String(),
		RequestedAt: answer.requestedAt,
	}
	return &Download{Response: response, Spooled: body}, nil
}

func (c *Client) spoolBody(ctx context.Context, user string, answer *openResponse, limit int64) (*spool.Body, error) {
	source := &timedBody{answer: answer, left: time.Until(answer.deadline)}
	body, err := c.spool.Fill(ctx, user, source, limit)
	switch {
	case errors.Is(err, spool.ErrNoRoom):
		return nil, outOfTime(ctx, roomRetry)
	case err != nil:
		return nil, fmt.Errorf("reading the page: %w", err)
	}
	return body, nil
}

// inMemory returns the Response with its Body, and closes the Download.
func (d *Download) inMemory() (_ *Response, err error) {
	defer d.Spooled.Close()
	d.Body, err = d.Spooled.Bytes()
	if err != nil {
		return nil, fmt.Errorf("reading the page: %w", err)
	}
	return &d.Response, nil
}

// timedBody runs a request's timer only during reads, so that a wait for room
// in the spool does not count as the store being slow.
type timedBody struct {
	answer *openResponse
	left   time.Duration
}

func (b *timedBody) Read(buffer []byte) (int, error) {
	began := time.Now()
	b.answer.timer.Reset(b.left)
	n, err := b.answer.Body.Read(buffer)
	b.answer.timer.Stop()
	b.left -= time.Since(began)
	return n, err
}

func (c *Client) tooLarge() error {
	return fmt.Errorf("%w: the limit is %d bytes after decompression", ErrTooLarge, c.maxBody)
}
