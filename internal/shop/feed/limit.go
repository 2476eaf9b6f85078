package feed

import (
	"bytes"
	"fmt"
	"io"
)

const (
	maxBytes      = 4 << 30 // Of one reply, after decompression.
	maxEntryBytes = 4 << 20
	// maxEntryCommas bounds the values of one entry, each of which takes far more memory than text.
	maxEntryCommas = 200_000
	maxRead        = 64 << 10
	maxDepth       = 32
	maxColumns     = 1000
)

var (
	errTooLarge      = fmt.Errorf("the feed is over %d GiB: use a feed of fewer products", maxBytes>>30)
	errEntryTooLarge = fmt.Errorf("no product ends within %d MiB of the feed: check its address and its quoting", maxEntryBytes>>20)
	errTooDeep       = fmt.Errorf("the feed nests more than %d elements deep: check its address", maxDepth)
)

// meter bounds what a decoder can hold, since each buffers a whole value however long it is.
type meter struct {
	source       io.Reader
	total, entry int64
	commas       int
}

func (m *meter) Read(buffer []byte) (int, error) {
	switch {
	case m.total > maxBytes:
		return 0, errTooLarge
	case m.entry > maxEntryBytes, m.commas > maxEntryCommas:
		return 0, errEntryTooLarge
	}
	// A short read keeps what lies beyond the entry from counting much towards it.
	n, err := m.source.Read(buffer[:min(len(buffer), maxRead)])
	m.total += int64(n)
	m.entry += int64(n)
	m.commas += bytes.Count(buffer[:n], []byte{','})
	return n, err
}

func (m *meter) nextEntry() { m.entry, m.commas = 0, 0 }
