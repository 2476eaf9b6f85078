package fetch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/pricetide/pricetide/internal/extract"
	"github.com/pricetide/pricetide/internal/feed"
	"github.com/pricetide/pricetide/internal/polite"
	"github.com/pricetide/pricetide/internal/render"
	"github.com/pricetide/pricetide/internal/rules/polling"
	"github.com/pricetide/pricetide/internal/schedule"
	"github.com/pricetide/pricetide/internal/storerule"
	"github.com/pricetide/pricetide/schemas"
)

// outageRest keeps a store from being claimed in a tight loop while its budget cannot be read.
const outageRest = time.Second

// pageChecker checks an item by reading its page.
type pageChecker struct {
	client  *polite.Client
	browser *render.Browser
	rules   *storerule.Set
	extract func(extract.Page) extract.Result
	// parsing bounds the pages parsed at once, as a tree is many times its page's size.
	parsing chan struct{}
}

func newPageChecker(client *polite.Client, rules *storerule.Set) *pageChecker {
	return &pageChecker{client: client, rules: rules, extract: extract.Read, parsing: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
}

func (c *pageChecker) check(ctx context.Context, task schedule.Task) report {
	rule := c.rules.For(task.Store)
	last := decodeMemo(task.Memo).under(rule)
	result := report{began: time.Now(), finding: polling.Failed, price: last.Offer.GetPrice(), memo: task.Memo}
	response, err := c.get(ctx, rule, polite.Request{URL: task.URL, ETag: last.ETag, LastModified: last.LastModified, Fresh: task.Urgent, StoreHeader: rule.Header()})
	if err != nil {
		return failed(ctx, task, result, err)
	}

	result.began, result.platform = response.RequestedAt, feed.Platform(response.Header, response.Body)
	page := c.read(task, response)
	next := last.after(page, response.Header)
	switch {
	case page.Status == schemas.Status_STATUS_PRICED:
		result.finding = compare(last.Offer, page.Offer)
	case page.Status == schemas.Status_STATUS_UNCHANGED && last.conditional():
		result.finding, page.Offer, page.Cause = polling.Same, last.Offer, ""
	case page.Status == schemas.Status_STATUS_UNCHANGED:
		page = unreadable("the store answered 304 to a request for the whole page")
	}
	result.price, result.memo = next.Offer.GetPrice(), next.encode()
	result.observations = []*schemas.Observation{observe(task, result.began, response.Status, page)}
	return result
}

// failed completes the report of a request that got no page.
func failed(ctx context.Context, task schedule.Task, result report, err error) report {
	page, httpStatus := unreadable(err.Error()), 0
	busy, isBusy := errors.AsType[*polite.BusyError](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return report{} // Stopping is no fault of the store.
	case errors.Is(err, polite.ErrRedis):
		return report{outage: err, busyUntil: time.Now().Add(outageRest)}
	case isBusy && busy.Status == 0:
		return report{busyUntil: busy.Until}
	case isBusy:
		result.busyUntil, httpStatus = busy.Until, busy.Status
	case errors.Is(err, polite.ErrDisallowed):
		page.Status = schemas.Status_STATUS_DISALLOWED
	case ctx.Err() != nil:
		page.Cause = "the store did not answer within the lease: raise polling.lease if it is this slow"
	}
	result.observations = []*schemas.Observation{observe(task, result.began, httpStatus, page)}
	return result
}

func (c *pageChecker) read(task schedule.Task, response *polite.Response) (result extract.Result) {
	c.parsing <- struct{}{}
	defer func() {
		<-c.parsing
		if cause := recover(); cause != nil {
			result = unreadable(fmt.Sprintf("reading the page failed: %v", cause))
		}
	}()
	page := extract.Page{
		URL: response.URL, Requested: task.URL, Status: response.Status, ContentType: response.Header.Get("Content-Type"), Body: response.Body,
		Rule: c.rules.ForURL(response.URL), // A short link's page is another store's.
	}
	if task.Selector != "" {
		var err error
		if page.Selector, err = storerule.ParseSelector(task.Selector); err != nil {
			return unreadable(err.Error())
		}
	}
	return publishable(c.extract(page))
}

func compare(last, next *schemas.Offer) polling.Finding {
	switch {
	case last == nil:
		return polling.First
	case last.Hash() == next.Hash():
		return polling.Same
	}
	return polling.Changed
}

// get loads a page, in the browser if its store's rule asks for that.
func (c *pageChecker) get(ctx context.Context, rule *storerule.Rule, request polite.Request) (*polite.Response, error) {
	if rule != nil && rule.Render {
		return c.browser.Get(ctx, request)
	}
	return c.client.Get(ctx, request)
}
