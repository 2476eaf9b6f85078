package engine

import (
	"strings"
	"testing"
)

func TestALogIsIntactUpToItsLastWholeTransaction(t *testing.T) {
	const (
		set   = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$7\r\n*1\r\n\x00$4\r\n"
		multi = "*1\r\n$5\r\nMULTI\r\n"
		exec  = "*1\r\n$4\r\nEXEC\r\n"
	)
	units := []string{set, multi + set + set + exec, set}
	log := strings.Join(units, "")
	for cut := range len(log) + 1 {
		want := 0
		for _, unit := range units {
			if want+len(unit) > cut {
				break
			}
			want += len(unit)
		}
		tails := []string{"", strings.Repeat("\x00", len(log)-cut), strings.Repeat("\x00", 100<<10), "~~~~~~~~~~\r\n" + set}
		for _, tail := range tails {
			got, err := intactLength(strings.NewReader(log[:cut] + tail))
			if err != nil || got != int64(want) {
				t.Errorf("cut at %d, with %d bytes after it: got %d, %v, want %d", cut, len(tail), got, err, want)
			}
		}
	}
}
