package pipeline

import (
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
)

func TestSilentOriginsAreForgotten(t *testing.T) {
	reader, start := &state.Checkpoint{}, time.Now()
	for origin := range uint64(365) {
		sequence := uint64(start.Add(time.Duration(origin) * day).UnixNano())
		record := recordsOf([]*state.Output{{}}, &state.Checkpoint{Origin: origin + 1, Sequence: sequence})[0]
		if !markSeen(reader, record) || markSeen(reader, record) {
			t.Fatalf("the record of origin %d was not taken exactly once", origin)
		}
	}
	if got := len(reader.GetSeen()); got != 31 {
		t.Errorf("after a rewind a day for a year, %d origins are remembered, want those of the last 30 days", got)
	}
}
