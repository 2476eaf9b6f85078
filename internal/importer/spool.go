package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/schemas"
)

const (
	// runBytes is how much is sorted in memory at once.
	runBytes = 24 << 20
	// A spooled row is item, time, file, line and size, then its observation.
	// They are big-endian, so that the bytes of the first four sort as the numbers do.
	keyBytes    = 8 + 8 + 4 + 8
	prefixBytes = keyBytes + 4
	// runBufferBytes is all the memory that a run takes once it is on disk.
	runBufferBytes = 16 << 10
)

// place is where a row came from.
type place struct{ file, line int }

// row is a good row of a file.
type row struct {
	place
	*schemas.Observation
}

// spool sorts any number of rows by item and time in bounded memory. It writes
// sorted runs to a temporary file, and merges them as they are read.
type spool struct {
	file     *os.File
	runBytes int
	// runEnds are offsets in the file.
	runEnds []int64
	count   int64

	pending []byte
	// starts are offsets in pending.
	starts []int32
}

func newSpool(runBytes int) (*spool, error) {
	file, err := scratchFile()
	return &spool{file: file, runBytes: runBytes}, err
}

func (s *spool) close() error { return s.file.Close() }

func (s *spool) add(r row) error {
	start := len(s.pending)
	encoded := binary.BigEndian.AppendUint64(s.pending, r.GetItem().GetId())
	encoded = binary.BigEndian.AppendUint64(encoded, uint64(r.GetObservedAtMs()))
	encoded = binary.BigEndian.AppendUint32(encoded, uint32(r.file))
	encoded = binary.BigEndian.AppendUint64(encoded, uint64(r.line))
	encoded, err := proto.MarshalOptions{}.MarshalAppend(append(encoded, 0, 0, 0, 0), r.Observation)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(encoded[start+keyBytes:], uint32(len(encoded)-start))
	s.pending, s.starts = encoded, append(s.starts, int32(start))
	s.count++
	if len(s.pending) >= s.runBytes {
		return s.flush()
	}
	return nil
}

// flush writes the pending rows as one run.
func (s *spool) flush() error {
	slices.SortFunc(s.starts, func(a, b int32) int { return compareKeys(s.pending[a:], s.pending[b:]) })
	writer := bufio.NewWriterSize(s.file, bufferBytes)
	for _, start := range s.starts {
		encoded := s.pending[start:]
		_, _ = writer.Write(encoded[:encodedSize(encoded)]) // Flush reports the error.
	}
	err := writer.Flush()
	end, seekErr := s.file.Seek(0, io.SeekCurrent)
	if err := cmp.Or(err, seekErr); err != nil {
		return fmt.Errorf("%w: set TMPDIR to a folder with more free space", err)
	}
	s.runEnds = append(s.runEnds, end)
	s.pending, s.starts = s.pending[:0], s.starts[:0]
	return nil
}

// each visits the flushed rows by item, then time, then place. Rows are visit's to keep.
func (s *spool) each(ctx context.Context, visit func(row) error) error {
	var merging runHeap
	var start int64
	for _, end := range s.runEnds {
		if end > start {
			next := &run{reader: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), runBufferBytes)}
			if err := next.advance(); err != nil {
				return err
			}
			heap.Push(&merging, next)
		}
		start = end
	}
	for len(merging) > 0 {
		r, err := decodeRow(merging[0].current)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		if err := visit(r); err != nil {
			return err
		}
		switch err := merging[0].advance(); {
		case errors.Is(err, io.EOF):
			heap.Pop(&merging)
		case err != nil:
			return err
		default:
			heap.Fix(&merging, 0)
		}
	}
	return nil
}

func compareKeys(a, b []byte) int { return bytes.Compare(a[:keyBytes], b[:keyBytes]) }

func encodedSize(encoded []byte) int { return int(binary.BigEndian.Uint32(encoded[keyBytes:])) }

func decodeRow(encoded []byte) (row, error) {
	r := row{
		place:       place{file: int(binary.BigEndian.Uint32(encoded[16:])), line: int(binary.BigEndian.Uint64(encoded[20:]))},
		Observation: &schemas.Observation{},
	}
	return r, proto.Unmarshal(encoded[prefixBytes:], r.Observation)
}

// run reads one sorted run.
type run struct {
	reader  *bufio.Reader
	current []byte
}

func (r *run) advance() error {
	prefix, err := r.reader.Peek(prefixBytes)
	if err != nil {
		return err
	}
	size := encodedSize(prefix)
	r.current = slices.Grow(r.current[:0], size)[:size]
	_, err = io.ReadFull(r.reader, r.current)
	return err
}

// runHeap has the run with the smallest current row on top.
type runHeap []*run

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return compareKeys(h[i].current, h[j].current) < 0 }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)        { *h = append(*h, r.(*run)) }

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
