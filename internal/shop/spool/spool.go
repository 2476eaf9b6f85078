// Package spool holds downloaded bodies until they are read, within a fixed amount of memory.
// What does not fit goes to temporary files, so a large or slow download keeps no other waiting for memory.
package spool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pricetide/pricetide/internal/base/quota"
)

const (
	// chunkSize is the step in which memory is taken. A body's first chunk is not counted, so a small one never waits.
	chunkSize = 32 << 10
	// maxInMemory is the size from which a body goes to a file.
	maxInMemory = 1 << 20

	totalMemory = 32 << 20
	totalDisk   = 2 << 30
	diskPerUser = 512 << 20
)

// ErrNoRoom reports that the context ended while a body waited for room.
var ErrNoRoom = errors.New("too many large pages are being downloaded")

// Spool shares memory and disk space for bodies among users. It is safe for concurrent use.
type Spool struct {
	memory *quota.Shares
	disk   *quota.Queue
}

// New returns an empty Spool.
func New() *Spool {
	return &Spool{memory: quota.NewShares(totalMemory), disk: quota.NewQueue(totalDisk, diskPerUser)}
}

// Body is what Fill read. It must be closed.
type Body struct {
	spool *Spool
	user  string
	size  int64
	// The content is in chunks until there is a file.
	chunks      [][]byte
	memory      int64
	file        *os.File
	releaseDisk func()
}

// Fill reads up to limit bytes, which count against the user's share.
func (s *Spool) Fill(ctx context.Context, user string, source io.Reader, limit int64) (*Body, error) {
	body := &Body{spool: s, user: user}
	source = io.LimitReader(source, limit)
	complete, err := body.fillMemory(source)
	if err == nil && !complete {
		err = body.fillFile(ctx, source, limit)
	}
	if err != nil {
		body.Close()
		return nil, err
	}
	return body, nil
}

// fillMemory reads until the source ends or the body may take no more memory.
func (b *Body) fillMemory(source io.Reader) (complete bool, err error) {
	for {
		chunk := bytes.NewBuffer(make([]byte, 0, chunkSize))
		// A Buffer grows unless it has MinRead bytes to spare.
		n, err := io.CopyN(chunk, source, chunkSize-bytes.MinRead)
		b.chunks = append(b.chunks, chunk.Bytes())
		b.size += n
		switch {
		case err == io.EOF: //nolint:errorlint // A wrapped EOF is a connection that broke.
			return true, nil
		case err != nil:
			return false, err
		case b.size >= maxInMemory || !b.spool.memory.TryAcquire(b.user, chunkSize):
			return false, nil
		}
		b.memory += chunkSize
	}
}

// fillFile moves the body to a file and reads the rest. It reserves the whole limit at once,
// since bodies that each held a part could wait for one another for ever.
func (b *Body) fillFile(ctx context.Context, source io.Reader, limit int64) (err error) {
	b.releaseDisk, err = b.spool.disk.Acquire(ctx, b.user, limit)
	if err != nil {
		return ErrNoRoom
	}
	b.file, err = createUnlinked()
	if err != nil {
		return fmt.Errorf("a large page needs a temporary file: set TMPDIR to a writable folder: %w", err)
	}
	for _, chunk := range b.chunks {
		if _, err := b.file.Write(chunk); err != nil {
			return err
		}
	}
	b.freeMemory()
	n, err := io.Copy(b.file, source)
	b.size += n
	return err
}

// createUnlinked returns a file without a name, of which a crash leaves nothing.
// It prefers /var/tmp, since /tmp is often in memory.
func createUnlinked() (*os.File, error) {
	file, err := os.CreateTemp(cmp.Or(os.Getenv("TMPDIR"), "/var/tmp"), "pricetide-page-")
	if err != nil {
		file, err = os.CreateTemp("", "pricetide-page-")
	}
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // The file works all the same.
	return file, nil
}

// Size is the number of bytes.
func (b *Body) Size() int64 { return b.size }

// Bytes returns a copy of the content, whose memory the caller must account for.
func (b *Body) Bytes() ([]byte, error) {
	if b.file == nil {
		return bytes.Join(b.chunks, nil), nil
	}
	content := make([]byte, b.size)
	_, err := b.file.ReadAt(content, 0)
	return content, err
}

// Head returns a copy of the content's first bytes, up to a limit.
func (b *Body) Head(limit int64) ([]byte, error) {
	start := make([]byte, min(b.size, limit))
	if b.file != nil {
		_, err := b.file.ReadAt(start, 0)
		return start, err
	}
	rest := start
	for _, chunk := range b.chunks {
		rest = rest[copy(rest, chunk):]
	}
	return start, nil
}

// Close frees the body's memory and file. Call it once.
func (b *Body) Close() {
	b.freeMemory()
	if b.file != nil {
		_ = b.file.Close()
	}
	if b.releaseDisk != nil {
		b.releaseDisk()
	}
}

func (b *Body) freeMemory() {
	b.spool.memory.Release(b.user, b.memory)
	b.chunks = nil
	b.memory = 0
}
