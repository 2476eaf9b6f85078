package importer

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/test/proptest"
	"github.com/pricetide/pricetide/schemas"
)

func TestSortsWhateverTheChunkSize(t *testing.T) {
	type key struct {
		item uint64
		at   int64
		position
	}
	proptest.Check(t, func(t *rapid.T) {
		var want, got []key
		times := rapid.OneOf(rapid.Int64Range(0, 2), rapid.Int64Min(0))
		for line := range rapid.IntRange(0, 100).Draw(t, "rows") {
			want = append(want, key{rapid.Uint64Range(1, 300).Draw(t, "item"), times.Draw(t, "time"), position{file: 1, line: line}})
		}
		sorted, err := sortRows(t.Context(), rapid.IntRange(1, 50).Draw(t, "chunk rows"), func(add func(row) error) error {
			for _, k := range want {
				if err := add(row{k.position, &schemas.Observation{Item: &schemas.Item{Id: k.item}, ObservedAtMs: k.at}}); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = sorted.close() }()
		slices.SortStableFunc(want, func(a, b key) int { return cmp.Or(cmp.Compare(a.item, b.item), cmp.Compare(a.at, b.at)) })
		err = sorted.each(t.Context(), func(r row) error {
			got = append(got, key{r.GetItem().GetId(), r.GetObservedAtMs(), r.position})
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestAnInterruptedSortReportsTheCauseAndLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	interrupted := errors.New("interrupted")
	for name, interrupt := range map[string]func(context.CancelCauseFunc) error{
		"by its input":   func(context.CancelCauseFunc) error { return interrupted },
		"by its context": func(cancel context.CancelCauseFunc) error { cancel(interrupted); return nil },
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		_, err := sortRows(ctx, 10, func(add func(row) error) error {
			for line := range 2 * sortQueueRows {
				if err := add(row{position{line: line}, &schemas.Observation{}}); err != nil {
					return err
				}
			}
			return interrupt(cancel)
		})
		cancel(nil)
		if left, _ := os.ReadDir(folder); err == nil || err.Error() != interrupted.Error() || len(left) > 0 {
			t.Errorf("%s: got %v, and left %v", name, err, left)
		}
	}
}
