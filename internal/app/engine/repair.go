package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// storage says where an engine keeps its data, and how it refuses data that is damaged.
type storage struct {
	title string
	// dir is within the engine's folder.
	dir string
	// refusal matches the output of a start that failed for damage, and not for want of space, memory or rights.
	refusal *regexp.Regexp
	// repair, if set, runs before each start. It gives nil if there was nothing to do.
	repair func(folder) (*Repair, error)
}

var storages = map[Name]storage{
	Redis: {
		title: "Redis", dir: aofDir, repair: repairAOF,
		refusal: regexp.MustCompile(`(?i)bad file format|AOF manifest file error|invalid AOF manifest|` +
			`unknown command .* reading the append only file|append log file .* doesn't exist|` +
			`unable to obtain the AOF file|unexpected end of file|truncated file is not the last|` +
			`error reading the RDB|error in RDB reading|wrong RDB checksum|wrong signature|short read`),
	},
	Broker: {title: "The broker", dir: "log", refusal: regexp.MustCompile(`the log is damaged`)},
	ClickHouse: {
		title: "ClickHouse", dir: "data", repair: repairEmptyFiles,
		refusal: regexp.MustCompile(`SYNTAX_ERROR|CANNOT_PARSE_|CORRUPTED_DATA|CHECKSUM_DOESNT_MATCH|` +
			`TOO_MANY_UNEXPECTED_DATA_PARTS|UNKNOWN_FORMAT_VERSION|EMPTY_DATA_PASSED|INCORRECT_QUERY`),
	},
}

// outsideCause matches failures that say nothing about the data, though an engine may report both.
var outsideCause = regexp.MustCompile(
	`(?i)no space left|permission denied|read-only file system|too many open files|cannot allocate|out of memory`)

// start runs a child and waits until it answers. If the engine refuses its data as damaged,
// that is set aside and the engine starts empty, for its clients to fill from the other two.
func (s *supervisor) start(ctx context.Context) (*process, error) {
	child, err := s.startOnce(ctx)
	if !errors.Is(err, errEnded) {
		return child, err
	}
	store := storages[s.name]
	data := filepath.Join(s.dir(), store.dir)
	output, _ := os.ReadFile(filepath.Join(s.dir(), logFile))
	if !store.refusal.Match(output) || outsideCause.Match(output) || !exists(data) {
		return nil, err
	}
	copyDir, moveErr := s.folder.setAside(s.name, data)
	if moveErr != nil {
		return nil, errors.Join(err, moveErr)
	}
	_ = writePrivate(filepath.Join(copyDir, logFile), output) // It only explains the copy.
	what := store.title + "'s files were beyond repair, so it started empty."
	s.repairs.add(Repair{Engine: s.name, What: what, Copy: copyDir})
	return s.startOnce(ctx)
}

// repairFiles does what can be done before the engine sees its files.
func (s *supervisor) repairFiles() error {
	store := storages[s.name]
	if store.repair == nil {
		return nil
	}
	repair, err := store.repair(s.folder)
	if err != nil {
		return fmt.Errorf("checking its files: %w", err)
	}
	if repair != nil {
		s.repairs.add(*repair)
	}
	return nil
}

// collectCuttings takes what an engine that repairs its own files has cut out of them.
func (s *supervisor) collectCuttings() {
	cuttings := filepath.Join(s.dir(), damagedDir)
	if entries, _ := os.ReadDir(cuttings); len(entries) == 0 {
		return
	}
	copyDir, err := s.folder.setAside(s.name, cuttings)
	if err != nil {
		copyDir = cuttings
	}
	what := storages[s.name].title + " cut damaged records out of its log."
	s.repairs.add(Repair{Engine: s.name, What: what, Copy: copyDir})
}

// noteIfMissing reports that an engine which has run here before has nothing to start from.
func (s *supervisor) noteIfMissing() {
	store := storages[s.name]
	if !exists(filepath.Join(s.dir(), store.dir)) {
		s.repairs.add(Repair{Engine: s.name, What: store.title + "'s files were gone, so it started empty."})
	}
}
