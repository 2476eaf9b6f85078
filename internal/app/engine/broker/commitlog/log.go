// Package commitlog stores one partition of a topic in a folder of segment files.
//
// A batch is on disk before it is acknowledged or read, and an offset is never used twice. Opening a log reads only
// its last segment, and memory holds only a sparse index of the segments that have been read since. Files are appended
// to, replaced by a rename or deleted, so a copy of the folder made at any one instant is a valid log.
//
// Where records were lost, the log holds a filler: a control batch that clients hide from their users,
// but that a search by time finds. Readers learn of a loss from it.
//
// A refusal is returned as the Kafka protocol's own error, where the protocol has one.
package commitlog

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// segmentBytes bounds how much is read to open a log.
	segmentBytes = 8 << 20
	// segmentSpan is how long a segment is appended to, and so how long a record may outlast its retention.
	segmentSpan = 24 * time.Hour
)

// Options is what all logs of a broker share.
type Options struct {
	// DamageDir gets a copy of each segment that is found damaged, before it is repaired.
	DamageDir string
	Logger    *slog.Logger
}

// Log is one partition. It is safe for concurrent use.
type Log struct {
	dir  string
	opts Options

	// cleaning lets one Clean run at a time. It is taken first.
	cleaning   sync.Mutex
	compaction compactionState

	// writing orders the appends. It is held while the disk syncs, so readers do not take it.
	writing   sync.Mutex
	producers producers
	// file is the last segment, or nil until something is appended to it.
	file *os.File

	// mu guards what follows, and keeps a segment's file in place while it is read. It is taken last.
	mu        sync.Mutex
	segments  []*segment
	listeners map[chan<- struct{}]struct{}
}

// Open opens the log in a folder, which is made at the first append, and repairs its tail.
func Open(dir string, opts Options) (*Log, error) {
	segments, err := findSegments(dir)
	if err != nil {
		return nil, err
	}
	if len(segments) == 0 {
		segments = []*segment{emptySegmentAt(dir, 0)}
	}
	l := &Log{
		dir:       dir,
		opts:      opts,
		producers: producers{},
		segments:  segments,
		listeners: map[chan<- struct{}]struct{}{},
	}
	if err := l.recoverTail(); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", dir, err), l.Close())
	}
	return l, nil
}

// Close frees the log's open file. It loses nothing, and neither does a process that ends without it.
func (l *Log) Close() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.closeFile()
}

// Delete closes the log and deletes its folder.
func (l *Log) Delete() error {
	l.cleaning.Lock()
	defer l.cleaning.Unlock()
	return errors.Join(l.Close(), os.RemoveAll(l.dir))
}

// Append stores one batch in Kafka's wire format, which it may change, and returns the offset of its first record.
// A batch that an idempotent producer sends again is stored once.
func (l *Log) Append(data []byte) (int64, error) {
	b, err := parseProduced(data)
	if err != nil {
		return 0, err
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	now := time.Now()
	offset, isRepeat, err := l.producers.admit(b, now)
	if isRepeat || err != nil {
		return offset, err
	}
	b.setFirstOffset(l.active().next)
	if err := l.write(b); err != nil {
		return 0, err
	}
	l.producers.remember(b, now)
	return b.firstOffset(), nil
}

// SkipTo marks the unused offsets below offset as lost, so that no later record gets them.
func (l *Log) SkipTo(offset int64) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	firstLost := l.active().next
	lastLost := offset - 1
	if lastLost < firstLost {
		return nil
	}
	// A reader that has passed the first filler finds it by its time, and so learns of the loss.
	if err := l.write(newFiller(firstLost, time.Now())); err != nil || lastLost == firstLost {
		return err
	}
	// A reader knows that it has reached the end by reading the offset just before it.
	return l.write(newFiller(lastLost, time.Now()))
}

// Notify sends to a channel after each append, unless the channel is full, until stop is called.
func (l *Log) Notify(appended chan<- struct{}) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners[appended] = struct{}{}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.listeners, appended)
	}
}

// active returns the segment that is appended to. It changes only while writing is held.
func (l *Log) active() *segment {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.segments[len(l.segments)-1]
}

// write appends a batch, syncs it and wakes the listeners. It needs writing to be held.
func (l *Log) write(b batch) error {
	last := l.active()
	isFull := last.size >= segmentBytes
	isOld := b.maxTimestamp()-last.firstTimestamp >= segmentSpan.Milliseconds()
	if isFull || isOld {
		if err := l.roll(); err != nil {
			return err
		}
	}
	s := l.active()
	if l.file == nil {
		if err := l.openFile(s); err != nil {
			return err
		}
	}
	_, err := l.file.WriteAt(b, s.size)
	if err == nil {
		err = l.file.Sync()
	}
	if err != nil {
		return errors.Join(err, l.file.Truncate(s.size))
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	s.add(b)
	for listener := range l.listeners {
		select {
		case listener <- struct{}{}:
		default:
		}
	}
	return nil
}

// roll begins a new segment, unless the last is empty. It needs writing to be held.
// The new file's name keeps the log's end, even once every record has expired.
func (l *Log) roll() error {
	last := l.active()
	if last.size == 0 {
		return nil
	}
	if err := l.closeFile(); err != nil {
		return err
	}
	next := emptySegmentAt(l.dir, last.next)
	if err := l.openFile(next); err != nil {
		// Left in place, the file would be taken for the log's end at the next start.
		return errors.Join(err, os.RemoveAll(next.path))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.segments = append(l.segments, next)
	return nil
}

func (l *Log) openFile(s *segment) error {
	if err := os.MkdirAll(l.dir, folderMode); err != nil {
		return err
	}
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	if err := errors.Join(syncFolder(l.dir), syncFolder(filepath.Dir(l.dir))); err != nil {
		return errors.Join(err, file.Close())
	}
	l.file = file
	return nil
}

func (l *Log) closeFile() error {
	if l.file == nil {
		return nil
	}
	err := l.file.Close()
	l.file = nil
	return err
}
