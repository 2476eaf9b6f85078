package broker

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Version 1 of the folder has the same segments, topics and offsets. These are the files that it had besides.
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
			// Nobody has read what was appended after the fresh start.
			if err := log.Renumber(committed); err != nil {
				return err
			}
		}
		// Until the next start, this file still knew the end. A partition need not have one.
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

// undoInterruptedCompaction is for a folder of version 1, which kept a whole copy beside it while it compacted.
func undoInterruptedCompaction(dir string) error {
	whole, partial := dir+".snapshot", dir+".scratch"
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
