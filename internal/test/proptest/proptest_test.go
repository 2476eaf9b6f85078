package proptest

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTwoRunsDrawTheSameCases(t *testing.T) {
	run := func() (drawn []uint64) {
		Check(t, func(t *rapid.T) { drawn = append(drawn, rapid.Uint64().Draw(t, "n")) })
		return drawn
	}
	if first, second := run(), run(); len(first) == 0 || !slices.Equal(first, second) {
		t.Errorf("drew %v and then %v", first, second)
	}
}
