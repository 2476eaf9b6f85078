package pagecheck

import (
	"context"
	"errors"
	"time"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/internal/shop/render"
	"github.com/pricetide/pricetide/schemas"
)

// maxBudgetWait bounds the wait for a store's request budget, which a Crawl-delay can make long.
const maxBudgetWait = time.Minute

func (c *checker) readLink(ctx context.Context) (extract.Result, error) {
	if c.opts.SourceURL != "" {
		return extract.Result{}, errors.New("--url is for a saved page: leave it out when checking a link")
	}
	target, err := link.Parse(c.opts.Page)
	if err != nil {
		return extract.Result{}, err
	}

	fetch := c.opts.Fetch
	client := polite.New(polite.Options{
		Rate:         fetch.Rate,
		AllowPrivate: fetch.AllowPrivate,
		UserAgent:    fetch.UserAgent,
		Timeout:      fetch.Timeout,
	})
	get := client.Get
	timeout := fetch.Timeout + maxBudgetWait
	rule := c.rules.ForURL(target.URL)
	if c.opts.Render || (rule != nil && rule.Render) {
		browser := render.New(client, fetch.Browser)
		defer browser.Close()
		get = browser.Get
		timeout += render.TimeLimit
	}

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := get(ctx, polite.Request{URL: target.URL, StoreHeader: rule.Header()})
	if err != nil {
		return refusalResult(err)
	}
	result := c.extract(extract.Page{
		URL:         reply.URL,
		Requested:   target.URL,
		Status:      reply.Status,
		ContentType: reply.Header.Get("Content-Type"),
		Body:        reply.Body,
	})
	// A link that leads away from its product counts as gone, as it would at a watch's first check.
	_, asFirstCheck, _ := reading.Memo{}.AfterPage(result, reading.Validators{})
	if asFirstCheck.Status == schemas.Status_STATUS_GONE {
		return asFirstCheck, nil
	}
	return result, nil
}

// refusalResult turns a store's refusal of the request into a result. It returns any other error as it is.
func refusalResult(err error) (extract.Result, error) {
	if errors.Is(err, polite.ErrDisallowed) {
		return extract.Result{Status: schemas.Status_STATUS_DISALLOWED, Cause: err.Error()}, nil
	}
	if busy, isBusy := errors.AsType[*polite.BusyError](err); isBusy && busy.Status != 0 {
		return extract.Read(extract.Page{Status: busy.Status}), nil
	}
	return extract.Result{}, err
}
