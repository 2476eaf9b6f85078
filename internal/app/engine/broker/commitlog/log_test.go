package commitlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const day = 24 * time.Hour

var today = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func open(t tester, dir string) *Log {
	t.Helper()
	l, err := Open(dir, Options{DamageDir: dir + "-damaged", Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	return l
}

func newLog(t *testing.T) *Log { return open(t, filepath.Join(t.TempDir(), "topic-0")) }

func reopen(t tester, l *Log) *Log {
	t.Helper()
	must(t, l.Close())
	return open(t, l.dir)
}

// batchOf encodes records that are written as "key=value". A key alone is a tombstone.
func batchOf(at time.Time, texts ...string) batch {
	records := make([]record, len(texts))
	for i, text := range texts {
		key, value, hasValue := strings.Cut(text, "=")
		records[i] = record{Record: kmsg.Record{Key: []byte(key)}, offset: int64(i), timestamp: at.UnixMilli()}
		if hasValue {
			records[i].Value = []byte(value)
		}
	}
	return newBatch(0, records...)
}

func add(t tester, l *Log, at time.Time, texts ...string) int64 {
	t.Helper()
	offset, err := l.Append(batchOf(at, texts...))
	must(t, err)
	return offset
}

// readAll gives each record as "offset:key=value", and checks that a reader gets to the log's end.
func readAll(t tester, l *Log) []string {
	t.Helper()
	var texts []string
	next, end := l.Bounds()
	for next < end {
		data, err := l.Read(next, 1)
		must(t, err)
		if len(data) == 0 {
			t.Fatalf("a reader is stuck at offset %d of %d", next, end)
		}
		for b := range batchesIn(data) {
			records, err := b.records()
			must(t, err)
			for _, r := range records {
				if r.offset >= next {
					texts = append(texts, strings.TrimSuffix(fmt.Sprintf("%d:%s=%s", r.offset, r.Key, r.Value), "="))
				}
			}
			next = b.nextOffset()
		}
	}
	return texts
}

func expect(t tester, l *Log, want ...string) {
	t.Helper()
	if got := readAll(t, l); !slices.Equal(got, want) {
		t.Fatalf("the log holds %q, want %q", got, want)
	}
}

func keepFor(retention time.Duration) Policy {
	return Policy{Retention: retention, Unread: math.MaxInt64}
}

func TestOffsetsGoOnAfterEveryRecordHasExpired(t *testing.T) {
	l := newLog(t)
	add(t, l, today, "a=1", "b=2")
	must(t, l.Clean(t.Context(), keepFor(3*day), today.Add(4*day)))
	l = reopen(t, reopen(t, l))
	expect(t, l)
	add(t, l, today.Add(4*day), "c=3")
	expect(t, l, "2:c=3")
	if _, err := l.Read(1, 1); !errors.Is(err, kerr.OffsetOutOfRange) {
		t.Errorf("reading an expired offset gave %v", err)
	}
}

func TestRetention(t *testing.T) {
	for name, tc := range map[string]struct {
		daysOld []int
		unread  int64
		want    []string
	}{
		"keeps what is recent":         {[]int{9, 5, 2, 0}, math.MaxInt64, []string{"2:k=v", "3:k=v"}},
		"keeps what is unread":         {[]int{9, 7, 5}, 1, []string{"1:k=v", "2:k=v"}},
		"keeps a time in the future":   {[]int{-400}, math.MaxInt64, []string{"0:k=v"}},
		"is not held up by such a one": {[]int{-400, 9, 0}, math.MaxInt64, []string{"2:k=v"}},
	} {
		t.Run(name, func(t *testing.T) {
			l, policy := newLog(t), Policy{Retention: 3 * day, Unread: tc.unread}
			for _, age := range tc.daysOld {
				add(t, l, today.AddDate(0, 0, -age), "k=v")
				must(t, l.roll())
			}
			must(t, l.Clean(t.Context(), policy, today))
			expect(t, l, tc.want...)
		})
	}
}

func TestDamageCostsOnlyTheBatchesThatItHits(t *testing.T) {
	size := len(batchOf(today, "a=1"))
	for name, tc := range map[string]struct {
		damage func(file []byte) []byte
		want   []string
	}{
		"zeros after the end": {
			func(file []byte) []byte { return append(file, make([]byte, 4096)...) }, []string{"0:a=1", "1:b=2", "2:c=3"},
		},
		"half a batch": {func(file []byte) []byte { return file[:len(file)-size/2] }, []string{"0:a=1", "1:b=2"}},
		"zeros over the last batch": {
			func(file []byte) []byte { return append(file[:2*size], make([]byte, size)...) }, []string{"0:a=1", "1:b=2"},
		},
		"a flipped bit in the middle": {
			func(file []byte) []byte { file[2*size-1] ^= 1; return file }, []string{"0:a=1", "2:c=3"},
		},
	} {
		for _, when := range []string{"stopped", "sealed", "running"} {
			t.Run(name+" while "+when, func(t *testing.T) {
				l := newLog(t)
				for _, text := range []string{"a=1", "b=2", "c=3"} {
					add(t, l, today, text)
				}
				if when == "sealed" {
					must(t, l.roll())
				}
				path := filepath.Join(l.dir, "0.dat")
				file, err := os.ReadFile(path)
				must(t, err)
				file = tc.damage(file)
				must(t, os.WriteFile(path, file, fileMode))
				if when != "running" {
					l = reopen(t, l)
				}

				expect(t, l, tc.want...)
				offset := add(t, l, today, "d=4")
				if offset < 3 {
					t.Errorf("offset %d was used again", offset)
				}
				expect(t, reopen(t, l), append(tc.want, fmt.Sprintf("%d:d=4", offset))...)
				kept, err := os.ReadFile(filepath.Join(l.opts.DamageDir, "topic-0-0.dat"))
				if when != "running" && !bytes.Equal(kept, file) {
					t.Errorf("no copy of the damaged file was kept: %v", err)
				}
			})
		}
	}
}

func TestWrongOffsetLosesNothing(t *testing.T) {
	size := len(batchOf(today, "a=1"))
	for _, flipped := range []int{5, size + 5, size + 7, 2*size + 5, 2*size + 7} {
		l := newLog(t)
		for _, text := range []string{"a=1", "b=2", "c=3"} {
			add(t, l, today, text)
		}
		add(t, l, today.Add(2*day), "d=4")
		path := filepath.Join(l.dir, "0.dat")
		file, err := os.ReadFile(path)
		must(t, err)
		file[flipped] ^= 1
		must(t, os.WriteFile(path, file, fileMode))
		expect(t, reopen(t, l), "0:a=1", "1:b=2", "2:c=3", "3:d=4")
	}
}

func TestReaderFindsALossByItsTime(t *testing.T) {
	size, yesterday := len(batchOf(today, "a=1")), time.Now().Add(-day)
	for lost := range 3 {
		l := newLog(t)
		add(t, l, yesterday.Add(-2*day), "a=1")
		add(t, l, yesterday.Add(-2*day), "b=2")
		add(t, l, yesterday, "c=3")
		path := filepath.Join(l.dir, fmt.Sprint(lost/2*2, ".dat"))
		file, err := os.ReadFile(path)
		must(t, err)
		clear(file[lost%2*size:][:size])
		must(t, os.WriteFile(path, file, fileMode))

		l = reopen(t, l)
		must(t, l.Verify())
		must(t, l.Clean(t.Context(), compacted, time.Now()))
		if offset, _, err := l.OffsetAt(yesterday.UnixMilli() + 1); offset != int64(lost) {
			t.Errorf("the loss of offset %d was found at %d: %v", lost, offset, err)
		}
	}
}

func sentBy(producerID int64, epoch int16, sequence int32, text string) batch {
	b := batchOf(today, text)
	binary.BigEndian.PutUint64(b[producerIDAt:], uint64(producerID))
	binary.BigEndian.PutUint16(b[producerEpochAt:], uint16(epoch))
	binary.BigEndian.PutUint32(b[firstSequenceAt:], uint32(sequence))
	return b.seal()
}

func TestIdempotentProducer(t *testing.T) {
	l := newLog(t)
	for i, step := range []struct {
		batch  batch
		offset int64
		err    error
	}{
		{sentBy(7, 0, math.MaxInt32, "a=1"), 0, nil},
		{sentBy(7, 0, 0, "b=2"), 1, nil},
		{sentBy(7, 0, math.MaxInt32, "a=1"), 0, nil},
		{sentBy(7, 0, 2, "d=4"), 0, kerr.OutOfOrderSequenceNumber},
		{sentBy(8, 0, 0, "e=5"), 2, nil},
		{sentBy(7, 1, 0, "f=6"), 3, nil},
		{sentBy(7, 0, 1, "c=3"), 0, kerr.InvalidProducerEpoch},
	} {
		if offset, err := l.Append(step.batch); offset != step.offset || !errors.Is(err, step.err) {
			t.Errorf("step %d gave %d, %v; want %d, %v", i, offset, err, step.offset, step.err)
		}
		l = reopen(t, l)
	}
	expect(t, l, "0:a=1", "1:b=2", "2:e=5", "3:f=6")
}

func TestBatchCannotOvertakeOneThatFailed(t *testing.T) {
	l := newLog(t)
	must(t, os.WriteFile(l.dir, nil, fileMode)) // The log's folder cannot be made.
	if _, err := l.Append(sentBy(7, 0, 0, "a=1")); err == nil {
		t.Fatal("the append succeeded")
	}
	must(t, os.Remove(l.dir))
	if _, err := l.Append(sentBy(7, 0, 1, "b=2")); !errors.Is(err, kerr.OutOfOrderSequenceNumber) {
		t.Errorf("the next batch gave %v", err)
	}
	_, err := l.Append(sentBy(7, 0, 0, "a=1"))
	must(t, err)
	expect(t, l, "0:a=1")
}

func TestAppendRefusesBadBatches(t *testing.T) {
	good := batchOf(today, "a=1")
	for name, tc := range map[string]struct {
		data []byte
		want error
	}{
		"nothing":     {nil, kerr.CorruptMessage},
		"cut short":   {good[:len(good)-1], kerr.CorruptMessage},
		"two batches": {slices.Concat(good, good), kerr.CorruptMessage},
		"a marker":    {newFiller(0, today), kerr.InvalidRecord},
		"too large":   {batchOf(today, "a="+strings.Repeat("x", MaxBatchBytes)), kerr.MessageTooLarge},
	} {
		if _, err := newLog(t).Append(tc.data); !errors.Is(err, tc.want) {
			t.Errorf("%s gave %v, want %v", name, err, tc.want)
		}
	}
}

func TestLookUpByOffsetAndTime(t *testing.T) {
	const count, apart = 60, 2 * time.Hour
	l, value := newLog(t), "k="+strings.Repeat("x", indexInterval/3)
	for i := range count {
		add(t, l, today.Add(time.Duration(i)*apart), value)
	}
	l = reopen(t, l)
	if l.segments[0].contents != nil {
		t.Error("opening the log read its oldest segment")
	}
	for i := range int64(count) {
		data, err := l.Read(i, 1)
		must(t, err)
		if got := batch(data).firstOffset(); got != i || len(data) > 2*indexInterval {
			t.Errorf("reading offset %d gave %d bytes from offset %d", i, len(data), got)
		}
		at := today.Add(time.Duration(i) * apart).UnixMilli()
		if offset, foundMs, err := l.OffsetAt(at - 1); offset != i || foundMs != at {
			t.Errorf("the time before record %d gave offset %d at %d: %v", i, offset, foundMs, err)
		}
	}
	if offset, _, err := l.OffsetAt(today.AddDate(1, 0, 0).UnixMilli()); offset != -1 {
		t.Errorf("a time after the last record gave offset %d: %v", offset, err)
	}
}
