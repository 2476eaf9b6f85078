package commitlog

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

var errDamaged = errors.New("the segment is damaged")

// scan reads a segment that has not been read yet, and removes from it whatever is not a whole batch.
// It gives the number of bytes that it removed. Visit may be nil.
func (l *Log) scan(s *segment, visit func(batch)) (lostBytes int64, err error) {
	if s.contents != nil {
		return 0, nil
	}
	data, err := os.ReadFile(s.path)
	if err != nil {
		return 0, err
	}
	found := &contents{next: s.base}
	for b := range batchesIn(data) {
		found.add(b)
		if visit != nil {
			visit(b)
		}
	}
	lostBytes = int64(len(data)) - found.size
	if lostBytes > 0 {
		if err := l.salvage(s, data); err != nil {
			return 0, err
		}
		l.opts.Logger.Warn("a damaged segment was repaired, and every whole batch in it was kept",
			"segment", s.path, "bytes_removed", lostBytes, "copy_in", l.opts.DamageDir)
	}
	s.contents = found
	return lostBytes, nil
}

// salvage replaces a segment with its whole batches, and keeps a copy of what it was.
func (l *Log) salvage(s *segment, data []byte) error {
	var whole []byte
	for b := range batchesIn(data) {
		whole = append(whole, b...)
	}
	if err := os.MkdirAll(l.opts.DamageDir, folderMode); err != nil {
		return err
	}
	name := filepath.Base(l.dir) + "-" + filepath.Base(s.path)
	if err := WriteFile(filepath.Join(l.opts.DamageDir, name), data); err != nil {
		return err
	}
	return WriteFile(s.path, whole)
}

// recoverTail finds where the log ends, and what its latest producers had sent.
func (l *Log) recoverTail() error {
	last := l.active()
	lostBytes, err := l.scan(last, func(b batch) { l.producers.remember(b, time.Now()) })
	if err != nil {
		return err
	}
	if last.size == 0 && len(l.segments) > 1 {
		lostBefore, err := l.scan(l.segments[len(l.segments)-2], nil)
		if err != nil {
			return err
		}
		lostBytes += lostBefore
	}
	// Readers may have seen what was lost, so its offsets must not be used again. A record takes at least a byte.
	return l.SkipTo(last.next + lostBytes)
}

// rescan repairs a segment that was damaged after it had been scanned.
func (l *Log) rescan(s *segment) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	// The damaged file is about to be replaced, so nothing more may be appended to it.
	if err := l.roll(); err != nil {
		return err
	}
	l.mu.Lock()
	s.contents = nil
	_, err := l.scan(s, nil)
	l.mu.Unlock()
	if err != nil {
		return err
	}
	// The lost batches may have been the last, and readers need one to reach the end.
	return l.write(newFiller(l.active().next, time.Now()))
}
