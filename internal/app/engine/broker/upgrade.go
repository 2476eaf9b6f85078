package broker

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// obsoleteFiles are the files that only version 1 of the folder has. Its segments, topics and offsets need no change.
var obsoleteFiles = []string{
	"acls.json", "broker_configs.json", "pids.log", "quotas.json", "sasl.json", "seq_windows.json",
	"session_state.json", "*.tmp", "partitions/*/*.idx", "partitions/*/snapshot.json*",
}

// upgradeFolder brings a folder up from version 1, and can be repeated after a crash.
//
// When all of a partition's records had expired, version 1 forgot where it ended and began again at offset zero.
// Its readers, which were further on, then stopped for good.
func (b *broker) upgradeFolder() error {
	type snapshot struct {
		End int64 `json:"high_watermark"`
	}
	for p, log := range b.topics.partitions() {
		committed := b.offsets.highest(p)
		if _, end := log.Bounds(); end < committed {
			// Nobody has read what was appended since the partition began again at zero.
			if err := log.Renumber(committed); err != nil {
				return err
			}
		}
		// Version 1 kept the true end in this file until its next start. The file may be missing.
		last, _ := readJSON[snapshot](filepath.Join(b.topics.folderOf(p), "snapshot.json"))
		if err := log.SkipTo(last.End); err != nil {
			return err
		}
	}
	if err := removeMatches(b.Dir, obsoleteFiles...); err != nil {
		return err
	}
	return writeJSON(filepath.Join(b.Dir, metaFile), folderMeta{Version: folderVersion})
}

// undoInterruptedCompaction restores the whole copy that version 1 kept beside the folder while it compacted.
func undoInterruptedCompaction(dir string) error {
	whole := dir + ".snapshot"
	partial := dir + ".scratch"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	_, err := os.Stat(whole)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(whole, dir)
}
