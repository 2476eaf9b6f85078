package catalog_test

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/proptest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/watchlist"
	"github.com/pricetide/pricetide/schemas"
)

func drawWatch(t *rapid.T, id, userID, itemID uint64) *schemas.Watch {
	watch := &schemas.Watch{
		Id: id, UserId: userID, Item: item(itemID), CreatedAtMs: now.UnixMilli() - int64(id%256),
		BackInStock: rapid.Bool().Draw(t, "back in stock"),
		Paused:      rapid.Bool().Draw(t, "paused"),
		ExpiresAtMs: rapid.SampledFrom([]int64{0, now.UnixMilli(), now.UnixMilli() + 1}).Draw(t, "expiry"),
		Channels:    rapid.SliceOfN(rapid.Just(schemas.ChannelKind_CHANNEL_KIND_EMAIL), 0, 1).Draw(t, "channels"),
	}
	if rapid.Bool().Draw(t, "has target") {
		watch.Target = &schemas.Target{
			TenThousandths: rapid.Int64Range(1, 1e18-1).Draw(t, "target"),
			Currency:       rapid.SampledFrom([]string{"", "EUR"}).Draw(t, "currency"),
		}
	}
	if rapid.IntRange(0, 5).Draw(t, "deletion") == 5 {
		return catalog.Deletion(watch)
	}
	return watch
}

func TestAnyOrderOfRecordsGivesTheSameView(t *testing.T) {
	ctx, view := t.Context(), catalog.New(enginetest.Redis(t))
	proptest.Check(t, func(t *rapid.T) {
		userID, itemID := ident.New(), ident.New()
		ids := []uint64{1, 255, 256, 1<<63 - 1}
		latest, deleted := map[uint64]*schemas.Watch{}, map[uint64]bool{}
		var log []watchRecord
		for version := range rapid.Int64Range(1, 12).Draw(t, "records") {
			watch := drawWatch(t, rapid.SampledFrom(ids).Draw(t, "id"), userID, itemID)
			must(t, catalog.ValidateWatch(watch))
			log = append(log, watchRecord{Event: watch, Version: version * 1e10})
			latest[watch.GetId()] = watch
			deleted[watch.GetId()] = deleted[watch.GetId()] || watch.GetDeleted()
		}
		_, err := view.ApplyWatches(ctx, now, rapid.Permutation(slices.Concat(log, log)).Draw(t, "order"))
		must(t, err)

		var watches []*schemas.Watch
		var entries []watchlist.Entry
		for _, id := range ids {
			got, err := view.Watch(ctx, userID, id)
			if latest[id] == nil || deleted[id] {
				same(t, "not found", errors.Is(err, catalog.ErrNotFound), true)
				continue
			}
			must(t, err)
			same(t, "watch", got, latest[id])
			if watches = append(watches, got); watchlist.IsActive(got, now) {
				entries = append(entries, watchlist.EntryOf(got))
			}
		}
		slices.SortStableFunc(watches, func(a, b *schemas.Watch) int { return cmp.Compare(a.GetCreatedAtMs(), b.GetCreatedAtMs()) })
		slices.SortStableFunc(entries, func(a, b watchlist.Entry) int { return cmp.Compare(a.Target, b.Target) })

		listed, _, err := view.Watches(ctx, userID, "", 0)
		must(t, err)
		same(t, "list", listed, watches)
		count, err := view.CountWatches(ctx, userID)
		must(t, err)
		same(t, "count", count, len(watches))
		pages, err := view.Targets(ctx, []catalog.TargetRange{{SubjectID: itemID, To: watchlist.NoTarget}})
		must(t, err)
		same(t, "targets", pages[0].Entries, entries)
	})
}

func TestSpansAreInclusiveAndPaged(t *testing.T) {
	const beyondFloats = 1<<53 + 1
	view := catalog.New(enginetest.Redis(t))
	all := []int64{100, 200, 200, 200, 256, beyondFloats - 1, beyondFloats, watchlist.NoTarget}
	for _, target := range all {
		apply(t, view, newWatch(1, 7, target))
	}
	for name, test := range map[string]struct {
		from, to int64
		want     []int64
	}{
		"all":            {-1, watchlist.NoTarget, all},
		"equal targets":  {200, 200, []int64{200, 200, 200}},
		"between":        {101, 255, []int64{200, 200, 200}},
		"exact if large": {beyondFloats, watchlist.NoTarget - 1, []int64{beyondFloats}},
		"any drop":       {watchlist.NoTarget, watchlist.NoTarget, []int64{watchlist.NoTarget}},
		"reversed":       {256, 100, nil},
		"below zero":     {-9, -5, nil},
	} {
		t.Run(name, func(t *testing.T) {
			span := catalog.TargetRange{SubjectID: 7, From: test.from, To: test.to, Limit: 2}
			counts, err := view.CountTargets(t.Context(), []catalog.TargetRange{span, {SubjectID: 8, To: watchlist.NoTarget}})
			must(t, err)
			same(t, "counts", counts, []int{len(test.want), 0})

			var got []int64
			for more := true; more; more = span.After != "" {
				pages, err := view.Targets(t.Context(), []catalog.TargetRange{span})
				must(t, err)
				for _, entry := range pages[0].Entries {
					got = append(got, entry.Target)
				}
				span.After = pages[0].Next
			}
			same(t, "targets", got, test.want)
		})
	}
}

func TestPagingSurvivesDeletionOfTheCursorsWatch(t *testing.T) {
	view := catalog.New(enginetest.Redis(t))
	want := make([]*schemas.Watch, 300)
	for i := range want {
		want[i] = newWatch(1, uint64(1+i%7), 100)
		want[i].CreatedAtMs += int64(i)
	}
	apply(t, view, want...)

	var got []*schemas.Watch
	for cursor, more := "", true; more; more = cursor != "" {
		page, next, err := view.Watches(t.Context(), 1, cursor, 50)
		must(t, err)
		apply(t, view, catalog.Deletion(page[len(page)-1]))
		got, cursor = append(got, page...), next
	}
	same(t, "watches", got, want)

	for _, cursor := range []string{"%", "AAAA"} {
		if _, _, err := view.Watches(t.Context(), 1, cursor, 50); !errors.Is(err, catalog.ErrInvalid) {
			t.Errorf("cursor %q gave %v, want ErrInvalid", cursor, err)
		}
	}
	if _, err := view.Watch(t.Context(), 2, want[0].GetId()); !errors.Is(err, catalog.ErrNotFound) {
		t.Errorf("another user's watch gave %v, want ErrNotFound", err)
	}
}

func TestARepeatDropsAnExpiredTargetAndNeverRestoresIt(t *testing.T) {
	view := catalog.New(enginetest.Redis(t))
	watch := newWatch(1, 7, 100)
	watch.ExpiresAtMs = now.Add(time.Hour).UnixMilli()
	for _, step := range []struct {
		at      time.Time
		targets int
	}{{now, 1}, {now.Add(time.Hour), 0}, {now, 0}} {
		applied, err := view.ApplyWatches(t.Context(), step.at, []watchRecord{{Event: watch}})
		must(t, err)
		same(t, "subjects", applied.Subjects, []catalog.Subject{{Item: item(7), ActiveWatches: step.targets}})
	}
}

func TestAnItemGainsALinkAndKeepsIt(t *testing.T) {
	view := catalog.New(enginetest.Redis(t))
	unlinked := newWatch(1, 7, 100)
	unlinked.Item.Url = ""
	otherLink := newWatch(3, 7, 100)
	otherLink.Item.Url += "?other"
	applied := apply(t, view, unlinked, newWatch(2, 7, 100), otherLink, catalog.Deletion(newWatch(4, 8, 100)))
	same(t, "subjects", applied.Subjects, []catalog.Subject{{Item: item(7), ActiveWatches: 3}})
}

func TestDeletedWatchesLeaveNothingThatLasts(t *testing.T) {
	client := enginetest.Redis(t)
	view := catalog.New(client)
	lasting := func() (count int) {
		for _, key := range client.Keys(t.Context(), "*").Val() {
			if client.TTL(t.Context(), key).Val() < 0 {
				count++
			}
		}
		return count
	}
	watch := newWatch(1, 7, 100)
	apply(t, view, watch)
	whileWatched := lasting()

	applied := apply(t, view, catalog.Deletion(watch))
	same(t, "subjects", applied.Subjects, []catalog.Subject{{Item: item(7)}})
	same(t, "lasting keys", lasting(), 0)

	apply(t, view, newWatch(1, 7, 100))
	same(t, "lasting keys once watched again", lasting(), whileWatched)
}

func TestUnusableWatchesAreNamedByField(t *testing.T) {
	for field, spoil := range map[string]func(*schemas.Watch){
		"user_id":          func(w *schemas.Watch) { w.UserId = 0 },
		"63-bit":           func(w *schemas.Watch) { w.Id = 1 << 63 },
		"item.store":       func(w *schemas.Watch) { w.Item.Store = "" },
		"expires_at_ms":    func(w *schemas.Watch) { w.ExpiresAtMs = 1 << 48 },
		"created_at_ms":    func(w *schemas.Watch) { w.CreatedAtMs = -1 },
		"above zero":       func(w *schemas.Watch) { w.Target.TenThousandths = 0 },
		"too large":        func(w *schemas.Watch) { w.Target.TenThousandths = watchlist.NoTarget },
		"unknown currency": func(w *schemas.Watch) { w.Target.Currency = "EURO" },
		"capitals":         func(w *schemas.Watch) { w.Target.Currency = "eur" },
		"at most":          func(w *schemas.Watch) { w.Item.Url = strings.Repeat("x", catalog.MaxRecordSize) },
	} {
		watch := newWatch(1, 7, 100)
		spoil(watch)
		if err := catalog.ValidateWatch(watch); !errors.Is(err, catalog.ErrInvalid) || !strings.Contains(err.Error(), field) {
			t.Errorf("got %v, want ErrInvalid with %q", err, field)
		}
	}
}
