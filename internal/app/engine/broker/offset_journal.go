package broker

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pricetide/pricetide/internal/app/engine/broker/commitlog"
)

const (
	offsetsFile = "groups.log"
	// maxJournalGrowth is how much is appended before the journal is rewritten with the latest commits alone.
	maxJournalGrowth = 256 << 10

	// An entry is its size and checksum, then what they cover: a version and JSON. Numbers are little-endian.
	entryChecksumAt   = 4
	entryHeaderBytes  = 8
	entryVersionBytes = 2
	entryVersion      = 1

	commitEntry = "commit"
	deleteEntry = "delete"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// commit is how far a group has read a partition, as an entry of the journal.
type commit struct {
	Type      string  `json:"type"`
	Group     string  `json:"g"`
	Topic     string  `json:"t"`
	Partition int32   `json:"p"`
	Offset    int64   `json:"o"`
	Metadata  *string `json:"m,omitempty"`
}

type commitKey struct {
	group string
	partition
}

func (c commit) key() commitKey { return commitKey{c.Group, partition{c.Topic, c.Partition}} }

// offsetJournal holds the groups' committed offsets in memory, and appends them to a file.
// It is safe for concurrent use.
//
// A commit does not wait for the disk. A commit that a power cut loses makes a consumer read some records
// again, which every consumer must be ready for anyway.
type offsetJournal struct {
	path string

	mu      sync.Mutex
	commits map[commitKey]commit
	// file is nil if the journal must be rewritten before anything is appended, since it may end in a torn entry.
	file     *os.File
	appended int
}

func openOffsets(dir string) (*offsetJournal, error) {
	j := &offsetJournal{path: filepath.Join(dir, offsetsFile), commits: map[commitKey]commit{}}
	data, err := os.ReadFile(j.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for len(data) > 0 {
		entry, size, ok := firstEntry(data)
		if !ok {
			data = data[1:] // Damage is skipped a byte at a time, until an intact entry begins.
			continue
		}
		switch entry.Type {
		case commitEntry:
			j.commits[entry.key()] = entry
		case deleteEntry:
			delete(j.commits, entry.key())
		}
		data = data[size:]
	}
	return j, nil
}

// firstEntry returns the entry that data begins with, and its size, if an intact one is there.
func firstEntry(data []byte) (entry commit, size int, ok bool) {
	if len(data) < entryHeaderBytes {
		return commit{}, 0, false
	}
	size = entryHeaderBytes + int(binary.LittleEndian.Uint32(data))
	if size <= entryHeaderBytes+entryVersionBytes || size > len(data) {
		return commit{}, 0, false
	}
	body := data[entryHeaderBytes:size]
	isWhole := crc32.Checksum(body, castagnoli) == binary.LittleEndian.Uint32(data[entryChecksumAt:])
	if !isWhole || json.Unmarshal(body[entryVersionBytes:], &entry) != nil {
		return commit{}, 0, false
	}
	return entry, size, true
}

func encodeEntries(commits []commit) ([]byte, error) {
	var data []byte
	for _, entry := range commits {
		text, err := json.Marshal(entry)
		if err != nil {
			return nil, err
		}
		body := append(binary.LittleEndian.AppendUint16(nil, entryVersion), text...)
		data = binary.LittleEndian.AppendUint32(data, uint32(len(body)))
		data = binary.LittleEndian.AppendUint32(data, crc32.Checksum(body, castagnoli))
		data = append(data, body...)
	}
	return data, nil
}

func (j *offsetJournal) all() map[commitKey]commit {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.commits)
}

// highest returns the furthest that any group has read a partition.
func (j *offsetJournal) highest(p partition) (offset int64) {
	for key, entry := range j.all() {
		if key.partition == p {
			offset = max(offset, entry.Offset)
		}
	}
	return offset
}

func (j *offsetJournal) save(commits []commit) error {
	data, err := encodeEntries(commits)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file == nil || j.appended > maxJournalGrowth {
		if err := j.rewrite(j.commits); err != nil {
			return err
		}
	}
	if _, err := j.file.Write(data); err != nil {
		return errors.Join(err, j.closeFile())
	}
	j.appended += len(data)
	for _, entry := range commits {
		j.commits[entry.key()] = entry
	}
	return nil
}

// forget deletes the commits that match.
func (j *offsetJournal) forget(matches func(commitKey) bool) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	kept := maps.Clone(j.commits)
	maps.DeleteFunc(kept, func(key commitKey, _ commit) bool { return matches(key) })
	return j.rewrite(kept)
}

// rewrite replaces the commits, and begins a new journal with them.
func (j *offsetJournal) rewrite(commits map[commitKey]commit) error {
	data, err := encodeEntries(slices.Collect(maps.Values(commits)))
	if err != nil {
		return err
	}
	if err := errors.Join(j.closeFile(), commitlog.WriteFile(j.path, data)); err != nil {
		return err
	}
	j.commits = commits
	j.appended = 0
	j.file, err = os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, fileMode)
	return err
}

func (j *offsetJournal) closeFile() error {
	if j.file == nil {
		return nil
	}
	err := errors.Join(j.file.Sync(), j.file.Close())
	j.file = nil
	return err
}

func (j *offsetJournal) close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.closeFile()
}
