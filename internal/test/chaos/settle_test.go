package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
)

func TestSettleTellsLostFromLate(t *testing.T) {
	missing := []string{"lost notification: w"}
	for name, test := range map[string]struct {
		rounds  int
		after   func(round int) []string
		want    []string
		wantErr error
	}{
		"lost":                 {100, func(int) []string { return missing }, missing, nil},
		"a stage is behind":    {3, func(int) []string { return missing }, missing, errLate},
		"too few clean rounds": {3, func(int) []string { return nil }, nil, errLate},
		"arrives bit by bit":   {100, func(round int) []string { return slices.Repeat(missing, max(5-round/8, 0)) }, nil, nil},
		"a repeat comes last": {100, func(round int) []string {
			return slices.Repeat([]string{"second notification: w"}, min(round/8, 1))
		}, []string{"second notification: w"}, nil},
	} {
		rounds := 0
		got, err := settle(t.Context(), func(context.Context) error {
			if rounds++; rounds > test.rounds {
				return context.DeadlineExceeded
			}
			return nil
		}, func(context.Context) ([]string, error) { return test.after(rounds), nil })
		if !slices.Equal(got, test.want) || !errors.Is(err, test.wantErr) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, got, err, test.want, test.wantErr)
		}
	}
}

func TestCheckReached(t *testing.T) {
	ends := kadm.ListedOffsets{"prices": {0: {Offset: 5}, 1: {Offset: 2}}, "alerts": {0: {}}, "dead-letters": {0: {Offset: 1}}}
	at := func(offsets ...int64) kadm.OffsetResponses {
		partitions := map[int32]kadm.OffsetResponse{}
		for i, offset := range offsets {
			partitions[int32(i)] = kadm.OffsetResponse{Offset: kadm.Offset{At: offset}}
		}
		return kadm.OffsetResponses{"prices": partitions}
	}
	for want, commits := range map[string]map[string]kadm.OffsetResponses{
		"<nil>": {"match": at(5, 2), "history": at(9, 2)},
		"history has yet to finish 3 records of prices": {"match": at(5, 2), "history": at(2, 2)},
		"match has yet to finish 2 records of prices":   {"match": at(5)},
		"no stage has read prices yet":                  {"match": {}},
	} {
		if got := fmt.Sprint(checkReached(ends, commits)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
