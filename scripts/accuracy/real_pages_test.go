package main

import (
	"testing"

	"github.com/pricetide/pricetide/internal/test/corpus/pages"
)

func TestAScoreUnderEitherTargetFails(t *testing.T) {
	wanted := target{precision: 0.98, f1: 0.96}
	for score, passes := range map[pages.Score]bool{
		{TruePositives: 98, FalsePositives: 2, FalseNegatives: 2}: true,
		{TruePositives: 97, FalsePositives: 3}:                    false,
		{TruePositives: 90, FalseNegatives: 10}:                   false,
		{}:                                                        false,
	} {
		if err := wanted.check(score); (err == nil) != passes {
			t.Errorf("%s: got %v", score, err)
		}
	}
}
