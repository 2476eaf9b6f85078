package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/dedup"
	"github.com/pricetide/pricetide/stages/guard"
	matchrules "github.com/pricetide/pricetide/stages/internal/rules/match"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
	"github.com/pricetide/pricetide/stages/match"
)

// journal is a list that a test reads while others add to it.
type journal struct {
	mu      sync.Mutex
	entries []string
	counts  map[string]int
}

func (j *journal) add(entry string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.counts == nil {
		j.counts = map[string]int{}
	}
	j.entries = append(j.entries, entry)
	j.counts[entry]++
}

func (j *journal) count(entry string) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.counts[entry]
}

func (j *journal) all() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}

func (j *journal) await(t testing.TB, entry string) {
	t.Helper()
	enginetest.Eventually(t, func() error {
		if all := j.all(); !slices.Contains(all, entry) {
			return fmt.Errorf("%q is not among %q", entry, all)
		}
		return nil
	})
}

func (j *journal) awaitAny(t testing.TB) {
	t.Helper()
	enginetest.Eventually(t, func() error {
		if len(j.all()) == 0 {
			return errors.New("there is no entry yet")
		}
		return nil
	})
}

// rig runs the match stage too, since messages are checked against its prices.
type rig struct {
	testing.TB
	p      *pipeline.Pipeline
	writer *catalog.Writer
	// outcomes holds "item disposition reason".
	outcomes journal
	clockMs  int64
	// source is that of the prices that the test sets.
	source schemas.Source
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	return startRig(t)
}

func startRig(t testing.TB) *rig {
	p := enginetest.Pipeline(t)
	r := &rig{TB: t, p: p, writer: catalog.NewWriter(p)}
	sink := pipeline.Sink[*schemas.DeliveryEvent]{Name: "test", Input: pipeline.Deliveries, Handle: r.record}
	enginetest.Run(t, func(ctx context.Context) error { return sink.Run(ctx, p) })
	startMatch(t, p, time.Hour)
	return r
}

func (r *rig) record(_ context.Context, records []pipeline.Record[*schemas.DeliveryEvent]) error {
	for _, record := range records {
		if outcome := record.Event.GetOutcome(); outcome != nil {
			r.outcomes.add(fmt.Sprintf("%d %s %s", outcome.GetAlert().GetItem().GetId(), enum.Name(outcome.GetDisposition()), outcome.GetReason()))
		}
	}
	return nil
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// settings are those that tests change. A zero is no wait and no limit.
type settings struct {
	DigestWait, MinGap, FreshFor time.Duration
	DailyCap                     int
	SMTP                         config.SMTP
}

func (s settings) options(p *pipeline.Pipeline) Options {
	limits := config.Notify{DigestWait: s.DigestWait, MinGap: s.MinGap, DailyCap: s.DailyCap}
	return Options{
		Rules:    rules.Rules{Notify: limits, FreshFor: s.FreshFor},
		Channels: channel.New(channel.Options{AllowPrivate: true, SMTP: s.SMTP}),
		Latest:   viewOf(p),
	}
}

func viewOf(p *pipeline.Pipeline) latest.View {
	return latest.New(p, latest.Tables{
		LastChecks: dedup.LastChecks,
		Stores:     guard.Stores,
		Prices:     match.Prices,
		Boards:     match.Boards,
		AlertLogs:  match.AlertLogs,
	})
}

func startMatch(t testing.TB, p *pipeline.Pipeline, debounce time.Duration) (stop func()) {
	opts := match.Options{Rules: matchrules.Rules{Debounce: debounce, PausedRetry: time.Minute}, Latest: viewOf(p)}
	return enginetest.Run(t, func(ctx context.Context) error { return match.Run(ctx, p, opts) })
}

func (r *rig) start(s settings) (stop func()) {
	return enginetest.Run(r, func(ctx context.Context) error { return Run(ctx, r.p, s.options(r.p)) })
}

func (r *rig) user(name string) uint64 {
	user, _, err := r.writer.AddUser(r.Context(), name, false)
	r.must(err)
	return user.GetId()
}

func (r *rig) channel(userID uint64, kind schemas.ChannelKind, address string) *schemas.Channel {
	to := &schemas.Channel{Id: ident.New(), UserId: userID, Kind: kind, Address: address, Secret: channel.NewSecret()}
	r.must(r.writer.PutChannel(r.Context(), to))
	return to
}

// webhook gives the sorted prices of each request that its receiver gets.
func (r *rig) webhook(userID uint64, reply http.HandlerFunc) *journal {
	requests := &journal{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var body struct{ Notifications []struct{ Price float64 } }
		if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
			r.Error(err)
		}
		var prices []float64
		for _, notification := range body.Notifications {
			prices = append(prices, notification.Price)
		}
		slices.Sort(prices)
		requests.add(fmt.Sprint(prices))
		reply(w, request)
	}))
	r.Cleanup(server.Close)
	r.channel(userID, schemas.ChannelKind_CHANNEL_KIND_WEBHOOK, server.URL)
	return requests
}

func accept(http.ResponseWriter, *http.Request) {}

func item(id uint64) *schemas.Item { return &schemas.Item{Id: id, Store: "shop.example"} }

// fire adds a watch with a target of 100 dollars, and a price that meets it.
func (r *rig) fire(userID, itemID uint64, dollars int64) *schemas.Watch {
	watch := &schemas.Watch{Id: ident.New(), UserId: userID, Item: item(itemID), Target: &schemas.Target{TenThousandths: 100_0000}}
	r.must(r.writer.PutWatch(r.Context(), watch))
	r.price(itemID, dollars)
	return watch
}

// watchMany adds watches of one item, each with a target of 100 dollars.
func (r *rig) watchMany(userID, itemID uint64, count int) {
	watches := make([]catalog.Versioned[*schemas.Watch], count)
	for i := range watches {
		watches[i].Event = &schemas.Watch{Id: ident.New(), UserId: userID, Item: item(itemID), Target: &schemas.Target{TenThousandths: 100_0000}}
	}
	_, err := catalog.New(r.p.Redis()).ApplyWatches(r.Context(), time.Now(), watches)
	r.must(err)
}

// awaitWaiting gives a user's inbox once it and its pages hold that many alerts.
func (r *rig) awaitWaiting(userID uint64, want int) *state.Inbox {
	r.Helper()
	var inbox *state.Inbox
	enginetest.Eventually(r, func() error {
		found, err := Inboxes.Peek(r.Context(), r.p, []pipeline.Lookup{{Route: ident.Format(userID), Key: ident.Pack(userID)}})
		r.must(err)
		inbox = found[0]
		if countWaiting(inbox) != want {
			return fmt.Errorf("%d alerts wait, want %d", countWaiting(inbox), want)
		}
		return nil
	})
	return inbox
}

func offer(dollars int64) *schemas.Offer {
	return &schemas.Offer{Price: &schemas.Money{Minor: dollars * 100, Currency: "USD"}}
}

// price returns once the price is current.
func (r *rig) price(itemID uint64, dollars int64) {
	ctx, cancel := context.WithTimeout(r.Context(), 30*time.Second)
	defer cancel()
	r.clockMs++
	positions, err := pipeline.Prices.Publish(ctx, r.p, &schemas.PriceEvent{Event: &schemas.PriceEvent_Price{Price: &schemas.Price{
		Item: item(itemID), ObservedAtMs: r.clockMs, Offer: offer(dollars), Source: r.source, Verdict: schemas.Verdict_VERDICT_ACCEPTED,
	}}})
	r.must(err)
	r.must(pipeline.Prices.Await(ctx, r.p, match.Name, positions))
}
