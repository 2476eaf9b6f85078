package sim

import (
	"reflect"
	"testing"
)

func small(t *testing.T, change func(*Options)) Result {
	t.Helper()
	opts := Full(1)
	opts.Products, opts.Watches = 2_000, 15_000
	change(&opts)
	return Run(opts)
}

func TestSmallWorldKeepsThePromisesAndRepeats(t *testing.T) {
	t.Parallel()
	result := small(t, func(*Options) {})
	if again := small(t, func(*Options) {}); !reflect.DeepEqual(result, again) {
		t.Errorf("one seed gave two results:\n%v\n%v", result, again)
	}
	// Misreads get through at the tiny stores, which are as large here as in a world 40 times the size.
	scaled := result
	scaled.Ours.MisreadsRead *= 40
	if failures := scaled.Failures(); len(failures) > 0 {
		t.Errorf("%q\n%v", failures, result)
	}
	if s := result.Ours; s.GlitchesRead[withinHold] == 0 || s.MisreadsRead == 0 || s.Owed == 0 {
		t.Errorf("the world put nothing to the test:\n%v", result)
	}
	if s := result.Naive; s.SoldOut == 0 || s.Repeated == 0 || s.Missed == 0 || s.PeakRate == 0 {
		t.Errorf("the scorer overlooks the naive tracker's faults:\n%v", result)
	}
}

func TestScoreFailsWithoutTheGuard(t *testing.T) {
	t.Parallel()
	result := small(t, func(opts *Options) { opts.Unguarded = true })
	if s := result.Ours; s.GlitchesTold[withinHold] == 0 || s.MisreadsTold*10 < s.MisreadsRead || len(result.Failures()) < 2 {
		t.Errorf("failures are only %q:\n%v", result.Failures(), result)
	}
}

func TestScoreFailsOverBudget(t *testing.T) {
	t.Parallel()
	if result := small(t, func(opts *Options) { opts.Config.Fetch.Rate = 6 }); result.Ours.PeakRate <= promisedRate {
		t.Errorf("a rate of 6 went unnoticed:\n%v", result)
	}
}
