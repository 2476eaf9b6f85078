package checkpoint

import (
	"testing"
	"time"
)

func TestSilentOriginsAreForgotten(t *testing.T) {
	const day = 24 * time.Hour
	reader := &Checkpoint{}
	start := time.Now()
	for origin := range uint64(365) {
		sequence := uint64(start.Add(time.Duration(origin) * day).UnixNano())
		outbox := &Outbox{Outputs: []*Output{{}}}
		record := outbox.Records(&Checkpoint{Origin: origin + 1, Sequence: sequence})[0]
		if !reader.MarkSeen(record) || reader.MarkSeen(record) {
			t.Fatalf("the record of origin %d was not taken exactly once", origin)
		}
	}
	if got := len(reader.GetSeen()); got != 31 {
		t.Errorf("after a rewind a day for a year, %d origins are remembered, want those of the last 30 days", got)
	}
}
