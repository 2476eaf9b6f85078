package sim

import (
	"reflect"
	"testing"
	"time"
)

func small(t *testing.T, change func(*Options)) Result {
	t.Helper()
	opts := Full(1)
	opts.Products, opts.Watches = 1_000, 7_500
	opts.Config.Polling.DailyChecks = 40_000
	change(&opts)
	result, err := Run(opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSmallWorldKeepsThePromisesAndRepeats(t *testing.T) {
	t.Parallel()
	result := small(t, func(*Options) {})
	if again := small(t, func(*Options) {}); !reflect.DeepEqual(result, again) {
		t.Errorf("one seed gave two results:\n%v\n%v", result, again)
	}
	// Shares are too noisy at this size. The full world is held to them.
	s := result.Ours
	if s.SoldOut+s.Swapped+s.Repeated+s.FalsePauses+s.SlowFalls > 0 || s.Missed*10_000 > s.Owed || caught(s.Tiers[:]...) < 85 {
		t.Errorf("%q\n%v", result.Failures(), result)
	}
	if sum(s.GlitchesRead) == 0 || s.MisreadsRead == 0 || s.Owed == 0 || s.Falls == 0 || s.Fares.Deals == 0 || s.Households.Deals == 0 {
		t.Errorf("the world put nothing to the test:\n%v", result)
	}
	if s := result.Naive; s.SoldOut == 0 || s.Repeated == 0 || s.Missed == 0 || s.Swapped == 0 || s.UsualPrice == 0 || s.PeakRate == 0 {
		t.Errorf("the scorer overlooks the naive tracker's faults:\n%v", result)
	}
}

func TestScoreFailsWithoutTheGuard(t *testing.T) {
	t.Parallel()
	result := small(t, func(opts *Options) { opts.Unguarded = true })
	if s := result.Ours; 2*sum(s.GlitchesAlerted) < sum(s.GlitchesRead) || s.MisreadsAlerted*10 < s.MisreadsRead || len(result.Failures()) < 2 {
		t.Errorf("failures are only %q:\n%v", result.Failures(), result)
	}
}

func TestScoreFailsOverBudget(t *testing.T) {
	t.Parallel()
	if result := small(t, func(opts *Options) { opts.Config.Fetch.Rate = 6 }); result.Ours.PeakRate <= promisedRate {
		t.Errorf("a rate of 6 went unnoticed:\n%v", result)
	}
}

func TestScoreFailsOnLongHolds(t *testing.T) {
	t.Parallel()
	if result := small(t, func(opts *Options) { opts.Config.Guard.ConfirmAfter = 20 * time.Minute }); result.Ours.SlowFalls == 0 {
		t.Errorf("waits of 40 minutes went unnoticed:\n%v", result)
	}
}
