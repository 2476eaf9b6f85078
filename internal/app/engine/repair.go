package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// storage says where an engine keeps its data, and how damage to that data is recognised.
type storage struct {
	// title is the engine's name at the start of a sentence.
	title string
	// dir is the data's folder, relative to the engine's folder.
	dir string
	// damageOutput matches what the engine prints when it cannot start because its data is damaged.
	damageOutput *regexp.Regexp
	// repair, if set, runs before each start. It returns nil if there was nothing to do.
	repair func(folder) (*Repair, error)
}

var storages = map[Name]storage{
	Redis: {
		title:  "Redis",
		dir:    aofDir,
		repair: repairAOF,
		damageOutput: regexp.MustCompile(`(?i)bad file format|AOF manifest file error|invalid AOF manifest|` +
			`unknown command .* reading the append only file|append log file .* doesn't exist|` +
			`unable to obtain the AOF file|unexpected end of file|truncated file is not the last|` +
			`error reading the RDB|error in RDB reading|wrong RDB checksum|wrong signature|short read`),
	},
	Broker: {
		title:        "The broker",
		dir:          "log",
		damageOutput: regexp.MustCompile(`the log is damaged`),
	},
	ClickHouse: {
		title:  "ClickHouse",
		dir:    "data",
		repair: repairEmptyFiles,
		damageOutput: regexp.MustCompile(`SYNTAX_ERROR|CANNOT_PARSE_|CORRUPTED_DATA|CHECKSUM_DOESNT_MATCH|` +
			`TOO_MANY_UNEXPECTED_DATA_PARTS|UNKNOWN_FORMAT_VERSION|EMPTY_DATA_PASSED|INCORRECT_QUERY`),
	},
}

// outsideCause matches a lack of space, memory or rights. An engine may report intact data as damaged then.
var outsideCause = regexp.MustCompile(
	`(?i)no space left|permission denied|read-only file system|too many open files|cannot allocate|out of memory`)

// start runs a child and waits until it answers. If the engine refuses its data as damaged,
// the data is set aside and the engine starts empty, for its clients to fill from the other two.
func (s *supervisor) start(ctx context.Context) (*process, error) {
	child, err := s.startOnce(ctx)
	if !errors.Is(err, errEnded) {
		return child, err
	}
	storage := storages[s.name]
	data := s.folder.dataDir(s.name)
	output, _ := os.ReadFile(filepath.Join(s.dir(), logFile))
	if !storage.damageOutput.Match(output) || outsideCause.Match(output) || !exists(data) {
		return nil, err
	}
	copyDir, moveErr := s.folder.setAside(s.name, data)
	if moveErr != nil {
		return nil, errors.Join(err, moveErr)
	}
	_ = writePrivate(filepath.Join(copyDir, logFile), output) // The output only explains why the copy exists.
	what := storage.title + "'s files were beyond repair, so it started empty."
	s.repairs.add(Repair{Engine: s.name, What: what, Copy: copyDir})
	return s.startOnce(ctx)
}

// repairFiles makes the repairs that must come before the engine opens its files.
func (s *supervisor) repairFiles() error {
	storage := storages[s.name]
	if storage.repair == nil {
		return nil
	}
	repair, err := storage.repair(s.folder)
	if err != nil {
		return fmt.Errorf("checking its files: %w", err)
	}
	if repair != nil {
		s.repairs.add(*repair)
	}
	return nil
}

// reportSelfRepair reports a repair that the engine made itself, as the broker does. It moves the engine's
// copies of the damaged files to the data folder's damagedDir.
func (s *supervisor) reportSelfRepair() {
	copies := filepath.Join(s.dir(), damagedDir)
	if entries, _ := os.ReadDir(copies); len(entries) == 0 {
		return
	}
	copyDir, err := s.folder.setAside(s.name, copies)
	if err != nil {
		copyDir = copies
	}
	what := storages[s.name].title + " cut damaged records out of its log."
	s.repairs.add(Repair{Engine: s.name, What: what, Copy: copyDir})
}

// reportMissingData reports a repair if the engine, which has run here before, has no data to start from.
func (s *supervisor) reportMissingData() {
	if !exists(s.folder.dataDir(s.name)) {
		what := storages[s.name].title + "'s files were gone, so it started empty."
		s.repairs.add(Repair{Engine: s.name, What: what})
	}
}
