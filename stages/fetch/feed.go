package fetch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/base/quota"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/feed"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// minItemsToDiscover is where looking for a feed that no rule names begins to pay.
	minItemsToDiscover = 24
	// minFeedRequests are those of the smallest Shopify feed.
	minFeedRequests = 3
	// auditGap is the longest that a discovered feed keeps an item's page from being read.
	auditGap = 24 * time.Hour
	// maxDiscoveredReadings is for all users together. Beyond their share, pages are read instead.
	maxDiscoveredReadings = 8
)

// feedChecker checks an item in its store's feed, and otherwise on its page.
type feedChecker struct {
	page      checkFunc
	client    *polite.Client
	rules     *storerule.Set
	polling   polling.Rules
	schedule  *schedule.Schedule
	shelf     feed.Shelf
	logger    *slog.Logger
	platforms platforms
	// readings bounds the discovered feeds being read, since users can add such stores without limit.
	readings *quota.Shares
}

// storeFeed is the feed of one store.
type storeFeed struct {
	source feed.Source
	// discovered is set if no rule names the feed. It may then only vouch for what the page said.
	discovered bool
	// maxRequests is zero for no limit.
	maxRequests int
}

func (c *feedChecker) check(ctx context.Context, job schedule.Job) []report {
	// A feed knows no selectors, and a link has at most one item without.
	plain := slices.IndexFunc(job, func(task schedule.Task) bool { return task.Selector == "" })
	if plain < 0 {
		return c.checkPage(ctx, job)
	}
	task := job[plain]
	source, usable := c.feedFor(task)
	if !usable {
		return c.checkPage(ctx, job)
	}
	last := reading.Decode(task.Memo).Offer
	if result, answered := c.checkFeed(ctx, task, source, last); answered {
		others := slices.Delete(slices.Clone(job), plain, plain+1)
		return slices.Insert(c.checkPage(ctx, others), plain, result)
	}
	reports := c.checkPage(ctx, job)
	if !source.discovered {
		reports[plain] = keepStock(reports[plain], last)
	}
	return reports
}

// checkFeed has not answered if the item's page must be read.
func (c *feedChecker) checkFeed(
	ctx context.Context, task schedule.Task, source storeFeed, last *schemas.Offer,
) (result report, answered bool) {
	snapshot, err := c.snapshot(ctx, task, source, last)
	switch {
	case ctx.Err() != nil:
		return report{}, true // The next claim finds the reading that this one waited for.
	case errors.Is(err, errTooManyReadings):
		return report{}, false
	case err != nil:
		return report{outage: err, busyUntil: time.Now().Add(outageRest)}, true
	}
	entry := snapshot.Entries[task.ItemID]
	offer := source.offer(entry, snapshot.At, last)
	if offer == nil {
		return report{}, false
	}
	return feedReport(task, snapshot.At, entry, offer, source.vouchesOnly(entry)), true
}

func (c *feedChecker) checkPage(ctx context.Context, job schedule.Job) []report {
	if len(job) == 0 {
		return nil
	}
	reports := c.page(ctx, job)
	if platform := reports[0].platform; platform != "" && job[0].StoreItems() >= minItemsToDiscover {
		c.platforms.set(job[0].Store, platform)
	}
	return reports
}

func (c *feedChecker) feedFor(task schedule.Task) (found storeFeed, usable bool) {
	rule := cmp.Or(c.rules.For(task.Store), &storerule.Rule{})
	source := feed.Source{Currency: rule.Currency, Rule: rule.Fingerprint()}
	if rule.Feed != nil {
		source.Kind, source.URL = rule.Feed.Kind, rule.Feed.URL
		return storeFeed{source: source}, true
	}
	kind, known := c.platforms.get(task.Store)
	if !known || task.Urgent || task.Failing() || isAuditDue(task, time.Now()) {
		return storeFeed{}, false
	}
	// The feed may be read once a floor, so it must cost no more than the pages of that time.
	pages := int(float64(task.StoreItems()) * c.polling.Floor.Seconds() / task.PageGap.Seconds())
	source.Kind = kind
	return storeFeed{source: source, discovered: true, maxRequests: pages}, pages >= minFeedRequests
}

// isAuditDue is true for an item's first check after its own time of day.
func isAuditDue(task schedule.Task, now time.Time) bool {
	phase := time.Duration(task.ItemID % uint64(auditGap))
	return now.Add(phase).Truncate(auditGap).After(task.Checked.Add(phase))
}

func (f storeFeed) vouchesOnly(entry feed.Entry) bool {
	return f.discovered || entry.Currency == "" && f.source.Currency == ""
}

// offer gives what an entry says of an item, or nil if its page must be read.
func (f storeFeed) offer(entry feed.Entry, at time.Time, last *schemas.Offer) *schemas.Offer {
	if f.vouchesOnly(entry) {
		offer := entry.Offer(at, last.GetPrice().GetCurrency())
		if offer == nil || !proto.Equal(offer.GetPrice(), last.GetPrice()) || offer.Buyable() != last.Buyable() {
			return nil
		}
		return last
	}
	offer := entry.Offer(at, f.source.Currency)
	if offer != nil {
		offer.Seller = last.GetSeller() // Feeds name none, and another seller would hide a drop.
		inheritStock(offer, last)
	}
	return offer
}

// inheritStock keeps a source that is silent on stock from looking like a change beside one that is not.
func inheritStock(offer, last *schemas.Offer) {
	if offer.GetStock() == schemas.Stock_STOCK_UNSPECIFIED && proto.Equal(offer.GetPrice(), last.GetPrice()) {
		offer.Stock = last.GetStock()
	}
}

// keepStock amends the report of a page that stood in for a feed.
func keepStock(result report, last *schemas.Offer) report {
	if result.finding != polling.Changed {
		return result
	}
	next := reading.Decode(result.memo)
	inheritStock(next.Offer, last)
	result.observations[0].Offer = next.Offer
	result.finding, result.memo = reading.Compare(last, next.Offer), next.Encode()
	return result
}

func feedReport(task schedule.Task, at time.Time, entry feed.Entry, offer *schemas.Offer, vouched bool) report {
	result := report{began: at, finding: polling.Same, price: offer.GetPrice(), memo: task.Memo}
	told := extract.Result{Status: schemas.Status_STATUS_UNCHANGED, Offer: offer}
	if !vouched {
		read := publishable(extract.Result{
			Status: schemas.Status_STATUS_PRICED, Offer: offer,
			Title: entry.Title, SKU: entry.SKU, GTIN: entry.GTIN, ImageURL: entry.ImageURL,
		})
		var next reading.Memo
		next, told, result.finding = reading.Decode(task.Memo).AfterFeed(read)
		result.price, result.memo = next.Offer.GetPrice(), next.Encode()
	}
	observation := observe(task, at, http.StatusOK, told)
	observation.Source = schemas.Source_SOURCE_FEED
	result.observations = []*schemas.Observation{observation}
	return result
}
