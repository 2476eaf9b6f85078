package polite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/link"
	"github.com/pricetide/pricetide/internal/netguard"
	"github.com/pricetide/pricetide/internal/patience"
	"github.com/pricetide/pricetide/internal/robots"
)

const (
	leaseTerm = 3 * time.Second // Short, so that a killed process holds nobody up.
	leasePoll = 50 * time.Millisecond
)

// currentRobots gives an origin's record. If that is out of date, one process
// fetches the file and the others wait for it.
func (c *Client) currentRobots(ctx context.Context, origin origin) (robotsRecord, error) {
	holder := rand.Text()
	for {
		record, err := c.ledger.loadRobots(ctx, origin)
		if err != nil || record.current() {
			return record, err
		}
		held, err := c.ledger.leaseRobots(ctx, origin, holder, leaseTerm)
		if err != nil {
			return record, err
		}
		if held {
			release := c.keepLease(ctx, origin, holder)
			defer release()
			return c.refreshRobots(ctx, origin)
		}
		if patience.Sleep(ctx, leasePoll) != nil {
			return record, outOfTime(ctx, leasePoll)
		}
	}
}

// keepLease ignores errors: a lost lease costs one more fetch, within the budget.
func (c *Client) keepLease(ctx context.Context, origin origin, holder string) (release func()) {
	renewing, stop := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for patience.Sleep(renewing, leaseTerm/3) == nil {
			_, _ = c.ledger.leaseRobots(renewing, origin, holder, leaseTerm)
		}
	})
	return func() {
		stop()
		renewer.Wait()
		_, _ = c.ledger.leaseRobots(ctx, origin, holder, 0)
	}
}

func (c *Client) refreshRobots(ctx context.Context, origin origin) (robotsRecord, error) {
	// The lease's last holder may have saved since the record was read.
	previous, err := c.ledger.loadRobots(ctx, origin)
	if err != nil || previous.current() {
		return previous, err
	}
	record, err := c.fetchRobots(ctx, origin)
	busy, isBusy := errors.AsType[*BusyError](err)
	switch {
	case err == nil:
	case isBusy && busy.Status == http.StatusServiceUnavailable:
		record = previous.failed(statusCause(busy.Status), time.Now())
		_ = c.ledger.saveRobots(ctx, origin, record) // The caller must learn of the pause either way.
		return record, busy
	case isBusy, ctx.Err() != nil, errors.Is(err, netguard.ErrPrivate), errors.Is(err, ErrRedis):
		return previous, err // None of these says anything about the file.
	default:
		record = previous.failed(err.Error(), time.Now())
	}
	return record, c.ledger.saveRobots(ctx, origin, record)
}

func (c *Client) fetchRobots(ctx context.Context, origin origin) (robotsRecord, error) {
	address, err := url.Parse(origin.url + "/robots.txt")
	if err != nil {
		return robotsRecord{}, err
	}
	answer, err := c.follow(ctx, address, http.Header{"Accept": {"text/plain,*/*;q=0.8"}}, c.admitRobots)
	if errors.Is(err, errTooManyRedirects) {
		return answeredRobots(RobotsMissing, nil, time.Now()), nil
	}
	if err != nil {
		return robotsRecord{}, err
	}
	defer answer.close()
	switch {
	case answer.StatusCode >= http.StatusInternalServerError:
		return robotsRecord{}, errors.New(statusCause(answer.StatusCode))
	case answer.StatusCode >= http.StatusMultipleChoices:
		answer.drain()
		return answeredRobots(RobotsMissing, nil, time.Now()), nil
	}
	file, err := io.ReadAll(io.LimitReader(answer.Body, robots.MaxSize+1)) // The extra byte shows a cut.
	return answeredRobots(RobotsFound, file, time.Now()), err
}

func (c *Client) admitRobots(ctx context.Context, address *url.URL) (ticket, error) {
	return c.gate.admit(ctx, link.Store(address), 0)
}

func statusCause(status int) string { return fmt.Sprintf("it answered %d", status) }
