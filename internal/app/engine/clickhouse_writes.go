package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
)

// Unlike a ClickHouse server, the embedded build goes on when a write to a file fails, as on a full disk, and reports
// success. It only counts the failure. So the supervisor watches that count, and restarts the engine when it rises.
// At its start, ClickHouse finds truncated parts and goes back to the parts that they were merged from. It cannot
// start with an empty definition or mutation file, so repairEmptyFiles deals with those first.

var errWritesFailed = errors.New("it could not write to its files; is the disk full?")

const (
	// definitionsFile holds the definitions of tables and views, by path, as they were while all writes succeeded.
	definitionsFile = "definitions.json"
	// The patterns are relative to the engine's folder.
	definitionPattern = "data/store/*/*/*.sql"
	mutationPattern   = "data/store/*/*/mutation_*.txt"

	failedWritesQuery = `SELECT sum(value) FROM system.events WHERE event = 'WriteBufferFromFileDescriptorWriteFailed'`
)

// verifyWrites returns errWritesFailed if the engine has lost a write. Otherwise it keeps a copy of the definitions.
func verifyWrites(ctx context.Context, server config.ClickHouse, dir string) error {
	// The definitions are read before the count, so that a count of zero proves that they are intact.
	definitions, readErr := readDefinitions(dir)
	failed, err := countFailedWrites(ctx, server)
	switch {
	case failed > 0:
		return errWritesFailed
	case err != nil || readErr != nil:
		return errors.Join(err, readErr)
	}
	path := filepath.Join(dir, definitionsFile)
	kept, _ := readJSON[map[string]string](path) // A missing or unreadable copy is replaced.
	if maps.Equal(kept, definitions) {
		return nil
	}
	return writeJSON(path, definitions)
}

func countFailedWrites(ctx context.Context, server config.ClickHouse) (count uint64, err error) {
	opts, err := connect.ClickHouse(server)
	if err != nil {
		return 0, err
	}
	conn, err := chgo.Open(opts)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	err = conn.QueryRow(ctx, failedWritesQuery).Scan(&count)
	return count, err
}

func readDefinitions(dir string) (map[string]string, error) {
	paths, err := fs.Glob(os.DirFS(dir), definitionPattern)
	if err != nil {
		return nil, err
	}
	definitions := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(filepath.Join(dir, path))
		if errors.Is(err, fs.ErrNotExist) {
			continue // Its table has just been dropped.
		}
		if err != nil {
			return nil, err
		}
		definitions[path] = string(text)
	}
	return definitions, nil
}

// repairEmptyFiles puts back the last copy of each definition that is empty. An empty file that has
// no copy was new, and is deleted: the history stage makes a table that is missing, and fills it.
func repairEmptyFiles(data folder) (*Repair, error) {
	dir := data.engineDir(ClickHouse)
	definitions, definitionsErr := fs.Glob(os.DirFS(dir), definitionPattern)
	mutations, mutationsErr := fs.Glob(os.DirFS(dir), mutationPattern)
	if err := errors.Join(definitionsErr, mutationsErr); err != nil {
		return nil, err
	}
	kept, _ := readJSON[map[string]string](filepath.Join(dir, definitionsFile)) // There may be none yet.

	var names []string
	for _, path := range slices.Concat(definitions, mutations) {
		file := filepath.Join(dir, path)
		info, err := os.Stat(file)
		switch {
		case err != nil:
		case info.Size() > 0:
			continue
		case kept[path] != "":
			err = writePrivate(file, []byte(kept[path]))
		default:
			err = os.Remove(file)
		}
		if err != nil {
			return nil, err
		}
		names = append(names, filepath.Base(path))
	}
	if len(names) == 0 {
		return nil, nil
	}
	what := fmt.Sprintf("ClickHouse had failed to write %s, as on a full disk, so those changes were undone.",
		strings.Join(names, ", "))
	return &Repair{Engine: ClickHouse, What: what}, nil
}
