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

// offsetStore is the groups' committed offsets, with a journal of them. It is safe for concurrent use.
//
// A commit does not wait for the disk. One that is lost with the power makes a consumer read some records again,
// which it must be ready for anyway.
type offsetStore struct {
	path string

	mu      sync.Mutex
	commits map[commitKey]commit
	// journal is nil if the file must be rewritten before anything is appended, since it may end in a torn entry.
	journal  *os.File
	appended int
}

func openOffsets(dir string) (*offsetStore, error) {
	s := &offsetStore{path: filepath.Join(dir, offsetsFile), commits: map[commitKey]commit{}}
	data, err := os.ReadFile(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for len(data) > 0 {
		entry, size := firstEntry(data)
		switch entry.Type {
		case commitEntry:
			s.commits[entry.key()] = entry
		case deleteEntry:
			delete(s.commits, entry.key())
		}
		data = data[size:]
	}
	return s, nil
}

// firstEntry gives the entry that data begins with, and its size. Damage is passed over a byte at a time.
func firstEntry(data []byte) (entry commit, size int) {
	if len(data) < entryHeaderBytes {
		return commit{}, 1
	}
	size = entryHeaderBytes + int(binary.LittleEndian.Uint32(data))
	if size <= entryHeaderBytes+entryVersionBytes || size > len(data) {
		return commit{}, 1
	}
	body := data[entryHeaderBytes:size]
	isWhole := crc32.Checksum(body, castagnoli) == binary.LittleEndian.Uint32(data[4:])
	if !isWhole || json.Unmarshal(body[entryVersionBytes:], &entry) != nil {
		return commit{}, 1
	}
	return entry, size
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

func (s *offsetStore) all() map[commitKey]commit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.commits)
}

// highest gives the furthest that any group has read a partition.
func (s *offsetStore) highest(p partition) (offset int64) {
	for key, entry := range s.all() {
		if key.partition == p {
			offset = max(offset, entry.Offset)
		}
	}
	return offset
}

func (s *offsetStore) store(commits []commit) error {
	data, err := encodeEntries(commits)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journal == nil || s.appended > maxJournalGrowth {
		if err := s.rewrite(s.commits); err != nil {
			return err
		}
	}
	if _, err := s.journal.Write(data); err != nil {
		return errors.Join(err, s.closeJournal())
	}
	s.appended += len(data)
	for _, entry := range commits {
		s.commits[entry.key()] = entry
	}
	return nil
}

// forget deletes the commits that match.
func (s *offsetStore) forget(matches func(commitKey) bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := maps.Clone(s.commits)
	maps.DeleteFunc(kept, func(key commitKey, _ commit) bool { return matches(key) })
	return s.rewrite(kept)
}

// rewrite replaces the commits, and begins a new journal with them.
func (s *offsetStore) rewrite(commits map[commitKey]commit) error {
	data, err := encodeEntries(slices.Collect(maps.Values(commits)))
	if err != nil {
		return err
	}
	if err := errors.Join(s.closeJournal(), commitlog.WriteFile(s.path, data)); err != nil {
		return err
	}
	s.commits, s.appended = commits, 0
	s.journal, err = os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, fileMode)
	return err
}

func (s *offsetStore) closeJournal() error {
	if s.journal == nil {
		return nil
	}
	err := errors.Join(s.journal.Sync(), s.journal.Close())
	s.journal = nil
	return err
}

func (s *offsetStore) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeJournal()
}
