package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/shop/feed"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// restFactor keeps new items and confirmations from having a feed read over a tenth of the time.
	restFactor = 9
	// restsPerFloor caps that rest, at a minute under the default floor.
	restsPerFloor = 15
)

var errTooManyReadings = errors.New("too many feeds are being read")

// snapshot gives a reading that is recent enough for a task, or one without its item if the feed cannot serve it.
func (c *feedChecker) snapshot(ctx context.Context, task schedule.Task, from storeFeed, last *schemas.Offer) (feed.Snapshot, error) {
	claimed := time.Now()
	for {
		kept, err := c.shelf.Item(ctx, task.Store, task.ItemID)
		if err != nil {
			return feed.Snapshot{}, err
		}
		if kept.Source == from.source {
			if answer, ok := c.answer(kept, task, from, last, claimed); ok {
				return answer, nil
			}
		}
		if kept.Source != from.source || time.Now().After(kept.RestUntil) {
			read, err := c.shelf.InTurn(ctx, task.Store, func() error { return c.refresh(ctx, task, from, kept.At) })
			if err != nil {
				return feed.Snapshot{}, err
			}
			if read {
				continue
			}
		}
		select {
		case <-time.After(tick):
		case <-ctx.Done():
			return feed.Snapshot{}, ctx.Err()
		}
	}
}

// answer is not ok if the task needs a new reading.
func (c *feedChecker) answer(kept feed.Snapshot, task schedule.Task, from storeFeed, last *schemas.Offer, claimed time.Time) (answer feed.Snapshot, ok bool) {
	entry, covered := kept.Entries[task.ItemID]
	age := claimed.Sub(kept.At)
	recent := age < c.polling.Floor
	switch {
	case kept.Failed:
		return feed.Snapshot{}, time.Now().Before(kept.RestUntil) || age <= 0
	case covered && from.offer(entry, kept.At, last) == nil && (recent || from.discovered):
		return feed.Snapshot{}, true
	case !covered:
		return feed.Snapshot{}, age <= 0 || recent && from.discovered
	case kept.At.UnixMilli() <= task.Checked.UnixMilli() || kept.At.Before(task.Asked):
		return feed.Snapshot{}, false
	}
	return kept, recent
}

// refresh reads a store's feed for all its items, unless that was done since the reading that the task saw.
func (c *feedChecker) refresh(ctx context.Context, task schedule.Task, from storeFeed, seen time.Time) error {
	old, err := c.shelf.Load(ctx, task.Store)
	if err != nil || !old.At.Equal(seen) {
		return err
	}
	if from.discovered {
		release, ok := acquireForAny(c.readings, task.Users)
		if !ok {
			return errTooManyReadings
		}
		defer release()
	}
	next := feed.Snapshot{Reading: feed.Reading{Source: from.source, At: time.Now()}}
	links, err := c.schedule.Links(ctx, task.Store)
	if err != nil {
		return err
	}
	// A quarter of the time is left for the page, should the feed take too long.
	deadline, _ := ctx.Deadline()
	downloadCtx, cancel := context.WithTimeout(ctx, time.Until(deadline)*3/4)
	defer cancel()
	next.Entries, next.Validators, err = c.download(downloadCtx, task, from, links, old)
	if ctx.Err() != nil || errors.Is(err, polite.ErrRedis) {
		return cmp.Or(ctx.Err(), err)
	}
	rest := min(restFactor*time.Since(next.At), c.polling.Floor/restsPerFloor)
	if err != nil {
		next.Failed, rest = true, c.polling.Floor
		level := slog.LevelWarn
		if from.discovered {
			level, rest = slog.LevelInfo, c.polling.Ceiling
		}
		c.logger.Log(ctx, level, "a feed is unusable, so its store's pages are read", "store", task.Store, "kind", from.source.Kind, "cause", err)
	}
	next.RestUntil = time.Now().Add(rest)
	if err := c.shelf.Save(ctx, task.Store, next); err != nil {
		return err
	}
	return c.schedule.Advance(ctx, time.Now(), task.Store, next.ChangedSince(old))
}

// download gives an entry for each link. Only those are kept, whatever the feed's size.
func (c *feedChecker) download(ctx context.Context, task schedule.Task, from storeFeed, links map[uint64]string, old feed.Snapshot) (map[uint64]feed.Entry, feed.Validators, error) {
	download := feed.Download{Client: c.client, Source: from.source, MaxRequests: from.maxRequests}
	if shop, err := url.Parse(task.URL); err == nil && download.Source.URL == "" {
		download.Source.URL = shop.Scheme + "://" + shop.Host
	}
	if rule := c.rules.For(task.Store); rule == c.rules.ForURL(download.Source.URL) {
		download.Header = rule.Header() // They may be secret, so a feed at a host that the rule does not name gets none.
	}
	if old.Source == from.source {
		download.Validators = old.Validators
	}
	for id, address := range links {
		download.Variations = download.Variations || strings.Contains(address, "attribute_")
		if _, covered := old.Entries[id]; !covered {
			download.Validators = feed.Validators{}
		}
	}
	picker := feed.NewPicker(links)
	download.Visit = picker.Visit
	switch err := runSafely(ctx, &download); {
	case errors.Is(err, feed.ErrUnchanged):
		return old.Entries, old.Validators, nil
	case err != nil:
		return nil, feed.Validators{}, err
	}
	return picker.Entries(), download.Validators, nil
}

// runSafely turns a panic into an error, so that the feed counts as unusable and its store's pages are read.
func runSafely(ctx context.Context, download *feed.Download) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("reading the feed failed: %v", cause)
		}
	}()
	return download.Run(ctx)
}
