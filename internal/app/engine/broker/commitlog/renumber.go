package commitlog

import "os"

// Renumber moves the records of a log that began at offset zero, so that they begin at start.
// It does nothing to a log of several segments, and must not run beside any other call.
func (l *Log) Renumber(start int64) error {
	old := l.segments[0]
	if len(l.segments) > 1 || old.base != 0 || old.size == 0 {
		return nil
	}
	data, err := os.ReadFile(old.path)
	if err != nil {
		return err
	}
	for b := range batchesIn(data) {
		b.setFirstOffset(start + b.firstOffset())
	}
	if err := l.closeFile(); err != nil {
		return err
	}
	if err := WriteFile(old.path, data); err != nil {
		return err
	}
	old.contents = nil
	_, err = l.scan(old, nil)
	return err
}
