package match

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// reasons holds the last reason given to a watch for a price, under "watch@price".
type reasons = map[string]string

// withheld listens for outcomes, and gives a function that waits for exactly those wanted.
func (r *rig) withheld() (expect func(want reasons)) {
	var mu sync.Mutex
	got := reasons{}
	sink := pipeline.Sink[*schemas.DeliveryEvent]{Name: "withheld", Input: pipeline.Deliveries, Handle: func(_ context.Context, records []pipeline.Record[*schemas.DeliveryEvent]) error {
		mu.Lock()
		defer mu.Unlock()
		for _, record := range records {
			outcome := record.Event.GetOutcome()
			got[fmt.Sprint(outcome.GetAlert().GetWatchId(), "@", outcome.GetAlert().GetOffer().GetPrice().GetMinor())] = outcome.GetReason()
		}
		return nil
	}}
	enginetest.Run(r, func(ctx context.Context) error { return sink.Run(ctx, r.p) })
	return func(want reasons) {
		r.Helper()
		enginetest.Eventually(r, func() error {
			mu.Lock()
			defer mu.Unlock()
			if !maps.Equal(got, want) {
				return fmt.Errorf("withheld %v, want %v", got, want)
			}
			return nil
		})
	}
}

// judged is a verdict on the last reading, which fell from 1000.
func (r *rig) judged(minor int64, verdict schemas.Verdict, reason string) *schemas.PriceEvent {
	event := r.verdict(minor, verdict)
	event.GetPrice().Reason, event.GetPrice().PreviousPrice = reason, &schemas.Money{Minor: 1000, Currency: "USD"}
	return event
}

func TestEachVerdictThatSendsNoAlertSaysWhy(t *testing.T) {
	r := newRig(t)
	expect, want := r.withheld(), reasons{}
	r.watch(1, 1, 500)
	r.watch(2, 2, 0)
	r.watch(3, 3, 50)
	r.start(0)
	r.feed(r.price(1000))
	for _, step := range []struct {
		minor        int64
		verdict      schemas.Verdict
		reason, want string
	}{
		{100, schemas.Verdict_VERDICT_HELD, "large_drop", "large_drop"},
		{100, schemas.Verdict_VERDICT_GLITCH, "glitch", "glitch"},
		{200, schemas.Verdict_VERDICT_QUARANTINED, "store_paused", "store_paused"},
		{200, schemas.Verdict_VERDICT_DISCARDED, "misread", "misread"},
		{300, schemas.Verdict_VERDICT_HELD, "large_drop", "large_drop"},
		{300, schemas.Verdict_VERDICT_LATE, "confirmed", "superseded"},
	} {
		if want[fmt.Sprint("1@", step.minor)] == "" {
			r.clockMs++
		}
		r.feed(r.judged(step.minor, step.verdict, step.reason))
		want[fmt.Sprint("1@", step.minor)], want[fmt.Sprint("2@", step.minor)] = step.want, step.want
		expect(want)
	}
	r.expect(alerted{})
}

func TestASoldOutPriceIsExplainedToOldAndNewWatches(t *testing.T) {
	r := newRig(t)
	expect := r.withheld()
	r.watch(1, 1, 500)
	r.start(0)
	soldOut := r.price(400)
	soldOut.GetPrice().Offer.Stock = schemas.Stock_STOCK_OUT
	r.feed(soldOut)
	r.watch(2, 2, 300)
	r.watch(3, 3, 0)
	r.watch(4, 4, 400)
	r.feed(rematch(2, 0), rematch(3, 0), rematch(4, 0))
	expect(reasons{"1@400": "sold_out", "4@400": "sold_out"})
}

func TestADealThatPassedInABacklogIsExplained(t *testing.T) {
	for name, test := range map[string]struct {
		minor   int64
		retract bool
		want    reasons
	}{
		"a drop":           {minor: 400, want: reasons{"1@400": "price_gone", "2@400": "price_gone"}},
		"too small a drop": {minor: 990, want: reasons{"1@990": "price_gone"}},
		"a misread":        {minor: 400, retract: true, want: reasons{"1@400": "store_paused", "2@400": "store_paused"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			expect := r.withheld()
			r.watch(1, 1, 995)
			r.watch(2, 2, 0)
			backlog := []*schemas.PriceEvent{r.price(1000)}
			r.clockMs++
			backlog = append(backlog, r.judged(test.minor, schemas.Verdict_VERDICT_ACCEPTED, "ordinary_change"))
			if test.retract {
				backlog = append(backlog, r.judged(test.minor, schemas.Verdict_VERDICT_DISCARDED, "store_paused"))
			}
			_, err := pipeline.Prices.Publish(t.Context(), r.p, append(backlog, r.price(1000))...)
			r.must(err)
			r.start(0)
			expect(test.want)
		})
	}
}
