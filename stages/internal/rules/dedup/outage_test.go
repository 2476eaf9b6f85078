package dedup_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/dedup"
)

func TestOutages(t *testing.T) {
	// Each letter is a check, six hours after the last. A capital is the last check again.
	statuses := map[rune]schemas.Status{
		'e': schemas.Status_STATUS_ERROR, 'E': schemas.Status_STATUS_ERROR, 'g': schemas.Status_STATUS_GONE,
		'd': schemas.Status_STATUS_DISALLOWED, '.': schemas.Status_STATUS_UNCHANGED,
	}
	for _, test := range []struct {
		checks string
		rules  dedup.Rules
		want   []string
	}{
		{"eeee.eeee", dedup.Rules{FailingChecks: 5, FailingAfter: time.Hour}, nil},
		{"eEEEEEe", dedup.Rules{FailingChecks: 5, FailingAfter: time.Hour}, nil},
		{"eeeee", dedup.Rules{FailingChecks: 5, FailingAfter: 25 * time.Hour}, nil},
		{"eeeeeee..", dedup.Rules{FailingChecks: 5, FailingAfter: 24 * time.Hour}, []string{"4 error", "7 unchanged"}},
		{".gg.d", dedup.Rules{FailingChecks: 5, FailingAfter: 24 * time.Hour}, []string{"1 gone", "3 unchanged", "4 disallowed"}},
	} {
		var got []string
		last, at := &state.LastCheck{}, int64(0)
		for i, letter := range test.checks {
			if letter != 'E' {
				at += (6 * time.Hour).Milliseconds()
			}
			check := observe(at, failed)
			check.Status = statuses[letter]
			if outage := test.rules.TrackOutage(last, check); outage != nil {
				got = append(got, fmt.Sprint(i, " ", enum.Name(outage.GetStatus())))
			}
			dedup.Decide(last, check)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.checks, got, test.want)
		}
	}
}
