package guard_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/schemas"
)

const (
	polled = schemas.Source_SOURCE_PAGE
	pushed = schemas.Source_SOURCE_PUSH
)

// laptop gives a store of 30 in which item 0 has long cost 64,999.
func laptop(t *testing.T, source schemas.Source) *rig {
	r := stocked(t, source, 30)
	r.show(euros(64_999))
	r.wait(2 * time.Hour)
	r.check(0)
	r.wait(2 * time.Hour)
	r.prices = nil
	return r
}

func (r *rig) show(offer *schemas.Offer) {
	r.pages[0] = offer
	r.check(0)
}

func TestModestRiseIsAcceptedAtOnceAndAFallIsShown(t *testing.T) {
	r := laptop(t, polled)
	r.show(euros(39_000))
	r.show(euros(64_999))
	r.expectVerdicts("39000 unconfirmed small_drop", "64999 accepted ordinary_change")
}

func TestGlitchIsGoneBeforeItsDeadline(t *testing.T) {
	r := laptop(t, polled)
	r.show(euros(649))
	r.wait(6 * time.Minute)
	r.pages[0] = euros(64_999)
	r.wait(time.Hour)
	r.expectVerdicts("649 held deep_drop", "649 glitch glitch")
}

func TestFallsThatWaitAreMeasuredTogether(t *testing.T) {
	r := laptop(t, polled)
	r.show(euros(48_000))
	r.wait(5 * time.Minute)
	r.show(euros(36_000))
	r.expectVerdicts("48000 unconfirmed small_drop", "36000 held large_drop")

	r = laptop(t, polled)
	r.show(euros(48_000))
	r.wait(2 * time.Hour)
	r.show(euros(36_000))
	r.expectVerdicts("48000 unconfirmed small_drop", "48000 accepted confirmed", "36000 unconfirmed small_drop")
}

func TestOnlyASuccessfulCheckConfirms(t *testing.T) {
	r := laptop(t, pushed)
	r.show(euros(29_999))
	r.wait(3 * time.Hour)
	for _, status := range []schemas.Status{schemas.Status_STATUS_ERROR, schemas.Status_STATUS_BLOCKED, schemas.Status_STATUS_NO_PRICE} {
		r.wait(time.Minute)
		r.observe(0, r.judge.Now, status, nil)
	}
	r.expectVerdicts("29999 held large_drop")

	r.wait(time.Minute)
	r.observe(0, r.judge.Now, schemas.Status_STATUS_UNCHANGED, nil)
	r.expectVerdicts("29999 accepted confirmed")
}

func TestReplayedReadingConfirmsNothing(t *testing.T) {
	r := laptop(t, pushed)
	r.show(euros(29_999))
	firstSeen := r.judge.Now
	r.wait(time.Hour)
	r.observe(0, firstSeen, schemas.Status_STATUS_PRICED, euros(29_999))
	r.observe(0, firstSeen.Add(time.Minute), schemas.Status_STATUS_PRICED, euros(29_999))
	r.expectVerdicts("29999 held large_drop")
}

func TestFirstPriceIsShownAndThenConfirmed(t *testing.T) {
	r := newRig(t, polled, 1)
	r.show(euros(5_000))
	r.expectVerdicts("5000 unconfirmed first_price")
	r.wait(11 * time.Minute)
	r.expectVerdicts("5000 accepted confirmed")
}

func TestFirstPriceThatWasAGlitchIsTakenBack(t *testing.T) {
	r := newRig(t, polled, 1)
	r.show(euros(649))
	r.pages[0] = euros(64_999)
	r.wait(time.Hour)
	r.expectVerdicts("649 unconfirmed first_price", "64999 held large_rise", "649 glitch glitch", "64999 accepted confirmed")
}

func TestAnotherSellersPriceIsNoDrop(t *testing.T) {
	r := laptop(t, polled)
	offer := euros(50_000)
	offer.Seller = "Outlet"
	r.show(offer)
	r.wait(21 * time.Minute)
	for _, price := range r.prices {
		if price.GetPreviousPrice() != nil {
			t.Errorf("%v is measured against the first seller's price", price)
		}
	}
	r.expectVerdicts("50000 unconfirmed new_seller", "50000 accepted confirmed")
}

func TestCouponPriceIsNoChange(t *testing.T) {
	r := laptop(t, polled)
	offer := euros(64_999)
	offer.CouponPrice = euros(20_000).GetPrice()
	r.show(offer)
	r.expectVerdicts()
}

func TestDriftingPriceIsStillConfirmed(t *testing.T) {
	r := laptop(t, pushed)
	for _, price := range []int64{30_000, 30_100, 29_900} {
		r.show(euros(price))
		r.wait(11 * time.Minute)
	}
	r.show(euros(29_900))
	if got := r.judge.Items[0].GetAccepted().GetOffer().GetPrice().GetMinor(); got != 29_900 {
		t.Errorf("accepted price = %d, want 29900", got)
	}
}

func TestLateReadingGoesToHistoryOnly(t *testing.T) {
	r := laptop(t, pushed)
	r.observe(0, epoch.Add(-time.Hour), schemas.Status_STATUS_PRICED, euros(100))
	r.expectVerdicts("100 late late")
	r.expectPagesAccepted()
}

// Whatever a page shows, a far lower price is accepted only after it was shown for its whole hold, and the last price wins.
func TestNoShortLivedPlungeIsAccepted(t *testing.T) {
	const usual, plunge = 64_999, 20_000
	rapid.Check(t, func(draws *rapid.T) {
		r := laptop(t, rapid.SampledFrom([]schemas.Source{polled, pushed}).Draw(draws, "source"))
		shownAt := r.judge.Now
		for range rapid.IntRange(1, 20).Draw(draws, "steps") {
			price := rapid.SampledFrom([]int64{usual, usual - 2_000, plunge}).Draw(draws, "price")
			if price != r.pages[0].GetPrice().GetMinor() {
				shownAt = r.judge.Now
			}
			r.show(euros(price))
			r.wait(time.Duration(rapid.IntRange(0, 25).Draw(draws, "minutes")) * time.Minute)
			for _, got := range r.prices {
				isPlunge := got.GetOffer().GetPrice().GetMinor() == plunge && got.GetPreviousPrice().GetMinor() > plunge
				if isPlunge && got.GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED && time.UnixMilli(got.GetDecidedAtMs()).Sub(shownAt) < defaults.ConfirmAfter/5 {
					draws.Fatalf("%v was shown only since %v", got, shownAt)
				}
			}
			r.prices = nil
		}
		r.wait(time.Hour)
		r.check(0)
		r.expectPagesAccepted()
	})
}
