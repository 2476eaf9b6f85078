package clock_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/watchlist"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/dedup"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
	"github.com/pricetide/pricetide/stages/internal/rules/match"
)

const year = 365 * 24 * time.Hour

var (
	item    = &schemas.Item{Id: 7, Store: "shop.example"}
	sources = []schemas.Source{schemas.Source_SOURCE_PAGE, schemas.Source_SOURCE_PUSH}
	// matching has a debounce that is shorter than the gap between readings.
	matching = match.Rules{Debounce: 5 * time.Minute, Match: config.Match{RefirePercent: 2, RearmPercent: 2}}
)

// chain takes one item's readings through the decisions of dedup, guard and match, for a watch with a target of 90.
type chain struct {
	t      *testing.T
	source schemas.Source
	now    time.Time

	last     *state.LastCheck
	judge    *guard.Judge
	price    *state.ItemPrice
	alertLog *state.AlertLog
	alerts   []int64
}

func newChain(t *testing.T, source schemas.Source) *chain {
	t.Helper()
	c := &chain{
		t: t, source: source, now: time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC),
		last: &state.LastCheck{}, price: &state.ItemPrice{}, alertLog: &state.AlertLog{},
		judge: &guard.Judge{
			Rules: guard.Rules(config.Default().Guard),
			Name:  item.GetStore(), Health: &state.StoreHealth{}, Evidence: &state.Evidence{},
			Items: map[uint64]*state.GuardItem{},
		},
	}
	c.read(100, 100)
	return c
}

// read takes readings 12 minutes apart, so that the third of a fall confirms it.
func (c *chain) read(prices ...int64) {
	for _, price := range prices {
		c.now = c.now.Add(12 * time.Minute)
		c.observe(price, c.now, c.now)
	}
}

func (c *chain) observe(price int64, observed, published time.Time) {
	observation := &schemas.Observation{
		Item: item, ObservedAtMs: observed.UnixMilli(), Status: schemas.Status_STATUS_PRICED, Source: c.source,
		Offer: &schemas.Offer{Price: &schemas.Money{Minor: 100 * price, Currency: "USD"}},
	}
	steppedBack := dedup.FollowClock(c.last, observation, published, c.now)
	result := dedup.Decide(c.last, observation)
	if steppedBack {
		result.MarkClockStep()
	}
	c.judge.Now, c.judge.Out = c.now, guard.Output{}
	if result.Change != nil {
		c.judge.HandleChange(result.Change)
	} else {
		c.judge.HandleCheck(result.Check)
	}
	for _, verdict := range c.judge.Out.Prices {
		if !matching.Apply(c.price, verdict).Match {
			continue
		}
		facts := match.Case{Watch: watchlist.Entry{WatchID: 1, Target: 90 * 10_000}, Price: c.price, Now: c.now}
		decision := matching.Decide(facts, schemas.AlertKind_ALERT_KIND_PRICE_DROP, c.alertLog)
		if decision.Alert != nil && decision.Withheld == "" {
			c.alerts = append(c.alerts, decision.Alert.GetOffer().GetPrice().GetMinor()/100)
		}
	}
}

func (c *chain) expect(alerts ...int64) {
	c.t.Helper()
	if !slices.Equal(c.alerts, alerts) {
		c.t.Fatalf("alerts at %v, want %v", c.alerts, alerts)
	}
}

func (c *chain) expectShown(price int64) {
	c.t.Helper()
	if got := c.price.GetCurrent().GetOffer().GetPrice().GetMinor(); got != 100*price {
		c.t.Fatalf("the price shown is %d, want %d", got, 100*price)
	}
}

func TestAStepOfTheClockChangesNoAlert(t *testing.T) {
	// A deal, the same again, a return and the deal anew, a glitch, and a drop that is held.
	prices := []int64{100, 85, 85, 85, 85, 85, 86, 85, 100, 100, 85, 85, 85, 10, 85, 40, 40, 40, 40}
	for _, source := range sources {
		for _, ahead := range []time.Duration{30 * time.Minute, 3 * time.Hour, year} {
			for step := range prices {
				t.Run(fmt.Sprint(source, "/", ahead, "/", step), func(t *testing.T) {
					c := newChain(t, source)
					c.now = c.now.Add(ahead)
					c.read(prices[:step]...)
					c.now = c.now.Add(-ahead)
					c.read(prices[step:]...)
					c.read(40)
					c.expect(85, 85, 40)
					if c.judge.Health.GetCheckedAtMs() > c.now.UnixMilli() && ahead > time.Hour {
						t.Error("the store's evidence is still in the future, where new checks count for nothing")
					}
				})
			}
		}
	}
}

func TestOneReadingFromTheFutureDoesNotSilenceAnItem(t *testing.T) {
	for _, source := range sources {
		for _, ahead := range []time.Duration{2 * time.Minute, 30 * time.Minute, year} {
			for _, isRecordAhead := range []bool{false, true} {
				t.Run(fmt.Sprint(source, "/", ahead, "/", isRecordAhead), func(t *testing.T) {
					c := newChain(t, source)
					c.read(100)
					published := c.now.Add(time.Second)
					if isRecordAhead {
						published = c.now.Add(ahead)
					}
					c.observe(99, c.now.Add(ahead), published)
					c.now = c.now.Add(2 * time.Second)
					c.observe(85, c.now, c.now)
					c.read(85, 85)
					c.expect(85)
				})
			}
		}
	}
}

func TestAnOldPushStaysLate(t *testing.T) {
	for _, test := range []struct{ ahead, age time.Duration }{
		{0, time.Second}, {4 * time.Minute, time.Minute}, {time.Hour, 10 * time.Minute}, {year, 2 * time.Hour},
	} {
		c := newChain(t, schemas.Source_SOURCE_PUSH)
		c.read(100, 100)
		c.observe(99, c.now.Add(test.ahead+time.Millisecond), c.now.Add(test.ahead))
		c.observe(85, c.now.Add(-test.age), c.now)
		c.expectShown(99)
	}
}

func TestASlowConsumerTakesNoOldPushForNew(t *testing.T) {
	c := newChain(t, schemas.Source_SOURCE_PUSH)
	c.read(100)
	trueNow := c.now.Add(30 * time.Minute)
	c.observe(99, trueNow, trueNow)
	c.observe(85, c.now, trueNow)
	c.expectShown(99)
}

func TestTheGuardFollowsAStepThatDedupHasForgotten(t *testing.T) {
	c := newChain(t, schemas.Source_SOURCE_PAGE)
	c.now = c.now.Add(year)
	c.read(99)
	c.now, c.last = c.now.Add(-year), &state.LastCheck{}
	c.read(85, 85, 85)
	c.expect(85)
}
