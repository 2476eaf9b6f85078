package commitlog

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/test/proptest"
)

var compacted = Policy{Compact: true, TombstoneLife: day, Unread: math.MaxInt64}

func TestCompaction(t *testing.T) {
	for name, tc := range map[string]struct {
		edit func(*Policy)
		age  time.Duration
		want []string
	}{
		"keeps each key's last record":                  {func(*Policy) {}, 0, []string{"2:a=2", "3:b", "4:c"}},
		"drops old tombstones, but not the last record": {func(*Policy) {}, 2 * day, []string{"2:a=2", "4:c"}},
		"leaves unread records as they are": {
			func(p *Policy) { p.Unread = 3 }, 2 * day, []string{"1:b=1", "2:a=2", "3:b", "4:c"},
		},
		"leaves young records as they are": {
			func(p *Policy) { p.MinCompactionLag = day }, time.Hour, []string{"0:a=1", "1:b=1", "2:a=2", "3:b", "4:c"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			l, policy := newLog(t), compacted
			add(t, l, today, "a=1", "b=1")
			add(t, l, today, "a=2", "b", "c")
			tc.edit(&policy)
			must(t, l.Clean(t.Context(), policy, today.Add(tc.age)))
			expect(t, l, tc.want...)

			// What had to wait goes later, although nothing is appended.
			must(t, l.Clean(t.Context(), compacted, today.Add(9*day)))
			expect(t, reopen(t, l), "2:a=2", "4:c")
		})
	}
}

// latest gives the values that a reader of the whole log ends up with.
func latest(texts []string) map[string]string {
	values := map[string]string{}
	for _, text := range texts {
		_, pair, _ := strings.Cut(text, ":")
		if key, value, hasValue := strings.Cut(pair, "="); hasValue {
			values[key] = value
		} else {
			delete(values, key)
		}
	}
	return values
}

// A kill in mid-compaction leaves the merged segment, and the newest of those that it was to replace.
func TestCompactionKeepsTheLatestValuesThroughKills(t *testing.T) {
	newFolder := t.TempDir
	proptest.Check(t, func(t *rapid.T) {
		l, now := open(t, newFolder()), today
		defer func() { must(t, l.Close()) }()
		var appended []string
		for step := range rapid.IntRange(1, 10).Draw(t, "steps") {
			text := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "key")
			if rapid.Bool().Draw(t, "has a value") {
				text += fmt.Sprint("=", step)
			}
			now = now.Add(2 * day)
			appended = append(appended, fmt.Sprint(add(t, l, now, text), ":", text))
			if rapid.IntRange(0, 2).Draw(t, "compact") > 0 {
				continue
			}
			files := map[string][]byte{}
			for _, s := range l.segments[rapid.IntRange(1, len(l.segments)).Draw(t, "segments replaced"):] {
				data, err := os.ReadFile(s.path)
				must(t, err)
				files[s.path] = data
			}
			must(t, l.Clean(t.Context(), compacted, now))
			for path, data := range files {
				must(t, os.WriteFile(path, data, fileMode))
			}
			l = reopen(t, l)
			if got, want := latest(readAll(t, l)), latest(appended); !maps.Equal(got, want) {
				t.Fatalf("a reader ends up with %v, want %v", got, want)
			}
		}
	})
}

func TestCompactionRunsBesideAppendsAndStaysSmall(t *testing.T) {
	const keys, rounds = 5, 40
	l := newLog(t)
	var appending sync.WaitGroup
	for key := range keys {
		appending.Go(func() {
			for round := range rounds {
				if _, err := l.Append(batchOf(today, fmt.Sprintf("%d=%d", key, round))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 10 {
		must(t, l.Clean(t.Context(), compacted, today))
		readAll(t, l)
	}
	appending.Wait()
	must(t, l.Clean(t.Context(), compacted, today))

	kept := readAll(t, l)
	for key, value := range latest(kept) {
		if value != fmt.Sprint(rounds-1) {
			t.Errorf("key %s has the value of round %s", key, value)
		}
	}
	files, err := filepath.Glob(filepath.Join(l.dir, "*"))
	must(t, err)
	if len(kept) != keys || len(files) != 2 {
		t.Errorf("%d records are left in %d files, want %d in 2", len(kept), len(files), keys)
	}
}
