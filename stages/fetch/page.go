package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/feed"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/internal/shop/render"
	"github.com/pricetide/pricetide/internal/shop/spool"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// outageRest keeps a store from being claimed in a tight loop while its budget cannot be read.
const outageRest = time.Second

// pageChecker checks the items at a link by reading its page once.
type pageChecker struct {
	client  *polite.Client
	spool   *spool.Spool
	browser *render.Browser
	rules   *storerule.Set
	parser  parser
}

func newPageChecker(opts polite.Options, rules *storerule.Set) *pageChecker {
	opts.Spool = spool.New()
	return &pageChecker{client: polite.New(opts), spool: opts.Spool, rules: rules, parser: newParser()}
}

func (c *pageChecker) check(ctx context.Context, job schedule.Job) []report {
	rule := c.rules.For(job[0].Store)
	began := time.Now()
	lasts := make([]reading.Memo, len(job))
	for i, task := range job {
		lasts[i] = reading.Decode(task.Memo).Under(rule.Fingerprint())
	}
	request := requestFor(job, lasts, rule)
	answer, err := c.fetch(ctx, job, rule, request)

	reports := make([]report, len(job))
	for i, task := range job {
		unread := report{began: began, finding: polling.Failed, price: lasts[i].Offer.GetPrice(), memo: task.Memo}
		if err != nil {
			reports[i] = failed(ctx, task, unread, err)
			continue
		}
		page := answer.pages[i]
		if page.Status == schemas.Status_STATUS_UNCHANGED && request.ETag == "" && request.LastModified == "" {
			page = unreadable("the store answered 304 to a request for the whole page")
		}
		reports[i] = answer.report(task, lasts[i], page)
	}
	return reports
}

// requestFor is conditional only if a 304 would vouch for the last offer of every task.
func requestFor(job schedule.Job, lasts []reading.Memo, rule *storerule.Rule) polite.Request {
	request := polite.Request{
		URL:         job[0].URL,
		User:        accountOf(job[0]),
		Fresh:       slices.ContainsFunc(job, func(task schedule.Task) bool { return task.Urgent }),
		StoreHeader: rule.Header(),
	}
	first := lasts[0]
	differs := func(last reading.Memo) bool {
		return last.Validators != first.Validators || last.Landing() != first.Landing()
	}
	if !slices.ContainsFunc(lasts, differs) {
		request.ETag, request.LastModified = first.ETag, first.LastModified
		request.ValidAt = cmp.Or(first.Landing(), request.URL)
	}
	return request
}

// pageAnswer is a store's answer, with what each task of a job read in it.
type pageAnswer struct {
	polite.Response
	platform string
	pages    []extract.Result
}

func (a pageAnswer) report(task schedule.Task, last reading.Memo, page extract.Result) report {
	validators := reading.Validators{ETag: clip(a.Header.Get("ETag")), LastModified: clip(a.Header.Get("Last-Modified"))}
	next, told, finding := last.After(page, validators)
	return report{
		observations: []*schemas.Observation{observe(task, a.RequestedAt, a.Status, told)},
		began:        a.RequestedAt,
		finding:      finding,
		price:        next.Offer.GetPrice(),
		memo:         next.Encode(),
		platform:     a.platform,
	}
}

func (c *pageChecker) fetch(
	ctx context.Context, job schedule.Job, rule *storerule.Rule, request polite.Request,
) (pageAnswer, error) {
	download, err := c.download(ctx, rule, request)
	if err != nil {
		return pageAnswer{}, err
	}
	defer download.Spooled.Close()
	answer := pageAnswer{Response: download.Response}
	page := extract.Page{
		URL: answer.URL, Requested: request.URL, Status: answer.Status, ContentType: answer.Header.Get("Content-Type"),
		Rule: c.rules.ForURL(answer.URL), // A short link's page is another store's.
	}
	read := func(reader *extract.Reader, body []byte) {
		answer.platform = feed.Platform(answer.Header, body)
		answer.pages = readAll(ctx, reader, job)
	}
	err = c.parser.parse(ctx, parseRequest{user: request.User, page: page, body: download.Spooled, use: read})
	if errors.Is(ctx.Err(), context.Canceled) {
		err = ctx.Err() // Selectors may have been left out.
	}
	return answer, err
}

// download loads a page, in the browser if its store's rule asks for that.
func (c *pageChecker) download(
	ctx context.Context, rule *storerule.Rule, request polite.Request,
) (*polite.Download, error) {
	if rule == nil || !rule.Render {
		return c.client.Download(ctx, request)
	}
	response, err := c.browser.Get(ctx, request)
	if err != nil {
		return nil, err
	}
	download := &polite.Download{Response: *response}
	download.Body = nil
	download.Spooled, err = c.spool.Fill(ctx, request.User, bytes.NewReader(response.Body), int64(len(response.Body)))
	return download, err
}

// failed completes the report of a request that got no page.
func failed(ctx context.Context, task schedule.Task, result report, err error) report {
	page, httpStatus := unreadable(err.Error()), 0
	busy, isBusy := errors.AsType[*polite.BusyError](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return report{} // Stopping is no fault of the store.
	case errors.Is(err, spool.ErrNoRoom):
		return report{} // Nor is a lease that ran out in a queue of ours.
	case errors.Is(err, polite.ErrRedis):
		return report{outage: err, busyUntil: time.Now().Add(outageRest)}
	case isBusy && busy.Elsewhere && busy.Status == 0: // Only this link leads to that store, so only it waits.
		result.due, result.completed = busy.Until, true
		return result
	case isBusy && busy.Elsewhere:
		httpStatus = busy.Status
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
