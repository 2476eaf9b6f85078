package polite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/base/netguard"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/shop/robots"
)

const (
	leaseTerm    = 3 * time.Second // Short, so that a killed process holds nobody up.
	leaseRenewal = leaseTerm / 3
	leasePoll    = 50 * time.Millisecond
)

// robotsUser is the spool's user for all robots.txt files, which belong to no real user.
const robotsUser = "robots.txt"

// currentRules returns an origin's rules. If its record is out of date, one process
// fetches the file and the others wait for it.
func (c *Client) currentRules(ctx context.Context, origin origin) (loadedRules, error) {
	holder := rand.Text()
	for {
		loaded, err := c.loadRules(ctx, origin)
		if err != nil || loaded.record.isCurrent() {
			return loaded, err
		}
		held, err := c.backend.leaseRobots(ctx, origin, holder, leaseTerm)
		if err != nil {
			return loaded, err
		}
		if held {
			release := c.keepLease(ctx, origin, holder)
			defer release()
			return c.refreshRules(ctx, origin)
		}
		if retry.Sleep(ctx, leasePoll) != nil {
			return loaded, outOfTime(ctx, leasePoll)
		}
	}
}

// keepLease renews a lease until release is called. It ignores errors, since
// a lost lease only costs one more fetch, within the budget.
func (c *Client) keepLease(ctx context.Context, origin origin, holder string) (release func()) {
	renewing, stop := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for retry.Sleep(renewing, leaseRenewal) == nil {
			_, _ = c.backend.leaseRobots(renewing, origin, holder, leaseTerm)
		}
	})
	return func() {
		stop()
		renewer.Wait()
		_, _ = c.backend.leaseRobots(ctx, origin, holder, 0)
	}
}

// refreshRules fetches an origin's robots.txt and returns its rules. The caller holds the lease.
func (c *Client) refreshRules(ctx context.Context, origin origin) (loadedRules, error) {
	// The lease's last holder may have saved since the record was read.
	loaded, err := c.loadRules(ctx, origin)
	if err != nil || loaded.record.isCurrent() {
		return loaded, err
	}
	err = c.fetchRobots(ctx, origin)
	busy, isBusy := errors.AsType[*BusyError](err)
	switch {
	case err == nil:
	case isBusy && busy.Status == http.StatusServiceUnavailable:
		_ = c.saveFailure(ctx, origin, statusCause(busy.Status)) // The caller must learn of the pause either way.
		return loadedRules{}, busy
	case isBusy, ctx.Err() != nil, errors.Is(err, netguard.ErrPrivate), errors.Is(err, ErrRedis):
		return loadedRules{}, err // None of these says anything about the file.
	default:
		err = c.saveFailure(ctx, origin, err.Error())
	}
	if err != nil {
		return loadedRules{}, err
	}
	return c.loadRules(ctx, origin)
}

func (c *Client) saveFailure(ctx context.Context, origin origin, cause string) error {
	release := c.rules.reserveFile()
	defer release()
	previous, err := c.backend.loadRobots(ctx, origin)
	if err != nil {
		return err
	}
	return c.backend.saveRobots(ctx, origin, previous.failed(cause, time.Now()))
}

// fetchRobots saves what an origin answers, unless that is a failure.
func (c *Client) fetchRobots(ctx context.Context, origin origin) error {
	chain, err := c.chainFor(Request{URL: origin.url + "/robots.txt"}, "text/plain,*/*;q=0.8")
	if err != nil {
		return err
	}
	chain.admit = c.admitRobots
	answer, err := chain.follow(ctx)
	if errors.Is(err, errTooManyRedirects) {
		return c.backend.saveRobots(ctx, origin, answeredRobots(RobotsMissing, nil, time.Now()))
	}
	if err != nil {
		return err
	}
	defer answer.close()
	switch {
	case answer.StatusCode >= http.StatusInternalServerError:
		return errors.New(statusCause(answer.StatusCode))
	case answer.StatusCode >= http.StatusMultipleChoices:
		answer.drain()
		return c.backend.saveRobots(ctx, origin, answeredRobots(RobotsMissing, nil, time.Now()))
	}
	body, err := c.spoolBody(ctx, robotsUser, answer, robots.MaxSize+1) // One more byte shows it was cut.
	if err != nil {
		return err
	}
	defer body.Close()
	release := c.rules.reserveFile()
	defer release()
	file, err := body.Bytes()
	if err != nil {
		return err
	}
	return c.backend.saveRobots(ctx, origin, answeredRobots(RobotsFound, file, time.Now()))
}

// admitRobots waits for the store's budget alone, since no robots.txt governs its own fetch.
func (c *Client) admitRobots(ctx context.Context, address *url.URL) (permit, error) {
	return c.limiter.admit(ctx, link.Store(address), 0)
}

func statusCause(status int) string { return fmt.Sprintf("it answered %d", status) }
