package chaos

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/app/engine"
)

// tornBytes is a page, which is what a file system hands out before the data arrives.
const tornBytes = 4096

// damage is harm to an engine's files, which the stack must repair by itself.
type damage struct {
	name   string
	engine engine.Name
	// harm changes the engine's folder while the engine cannot write.
	harm func(dir string) error
	// older replaces harm: the folder is copied before the wave, and the copy is put back after it.
	older bool
	// outage kills every process first, as by a power cut. Otherwise only the engine is killed.
	outage bool
	// atRest waits until no record is on its way, since the harm destroys the only copy of such records.
	atRest bool
}

// damages lists the loss of the broker last: it destroys the topics, from which the others are repaired.
var damages = []damage{
	{name: "redis-zeros", engine: engine.Redis, harm: tearLogs(redisLogs, zeros)},
	{name: "redis-garbage", engine: engine.Redis, harm: tearLogs(redisLogs, garbage)},
	{name: "broker-zeros", engine: engine.Broker, harm: tearLogs(brokerLogs, zeros)},
	{name: "broker-garbage", engine: engine.Broker, harm: tearLogs(brokerLogs, garbage)},
	{name: "redis-older", engine: engine.Redis, older: true, outage: true},
	{name: "redis-lost", engine: engine.Redis, harm: emptyFolder, outage: true},
	{name: "clickhouse-lost", engine: engine.ClickHouse, harm: emptyFolder},
	{name: "broker-lost", engine: engine.Broker, harm: emptyFolder, outage: true, atRest: true},
}

// planDamage gives the damage for each wave in turn.
func planDamage(opts Options) ([]damage, error) {
	possible := slices.Clone(damages)
	random := mathrand.New(mathrand.NewPCG(opts.Seed, damageStream))
	random.Shuffle(len(possible)-1, func(i, j int) { possible[i], possible[j] = possible[j], possible[i] })
	if opts.Kafka {
		possible = slices.DeleteFunc(possible, func(d damage) bool { return d.engine == engine.Broker })
	}
	switch opts.Damage {
	case "all":
		return possible, nil
	case "none":
		return nil, nil
	}

	var names []string
	for _, d := range possible {
		names = append(names, d.name)
	}
	var chosen []damage
	for name := range strings.SplitSeq(opts.Damage, ",") {
		at := slices.Index(names, name)
		if at < 0 {
			slices.Sort(names)
			return nil, fmt.Errorf("there is no damage %q: choose all, none, or from %v", name, names)
		}
		chosen = append(chosen, possible[at])
	}
	if least := (len(chosen)-1)*waveSize + 1; opts.Faults < least {
		return nil, fmt.Errorf("each damage ends a wave of %d faults: pass -faults %d or more", waveSize, least)
	}
	return chosen, nil
}

// prepare gives the function that does the damage.
func (d damage) prepare(ctx context.Context, s *stack) (harm func() error, err error) {
	dir := s.engineDir(d.engine)
	if !d.older {
		return func() error { return d.harm(dir) }, nil
	}
	older, err := os.MkdirTemp(s.Dir, "older-")
	if err != nil {
		return nil, err
	}
	err = s.engine(d.engine).whilePaused(ctx, func() error { return os.CopyFS(older, os.DirFS(dir)) })
	return func() error { return errors.Join(emptyFolder(dir), os.CopyFS(dir, os.DirFS(older))) }, err
}

// These match the files that the engines append to. In each folder, the newest is in use.
const (
	redisLogs  = "appendonlydir/*.incr.aof"
	brokerLogs = "log/partitions/*/*.dat"
)

// tearLogs gives each log in use the tail that a power cut leaves: the file had grown, and its data had not arrived.
// Both engines sync before they answer, so no acknowledged write lies in such a tail.
func tearLogs(pattern string, tail func() []byte) func(dir string) error {
	return func(dir string) error {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		if err != nil {
			return err
		}
		if len(paths) == 0 {
			return fmt.Errorf("%s has no %s: update internal/test/chaos/damage.go", dir, pattern)
		}
		for _, path := range newestOfEachFolder(paths) {
			if err := appendTo(path, tail()); err != nil {
				return err
			}
		}
		return nil
	}
}

// newestOfEachFolder takes sorted paths whose names differ only in a number.
func newestOfEachFolder(paths []string) map[string]string {
	newest := map[string]string{}
	for _, path := range paths {
		if folder := filepath.Dir(path); len(path) >= len(newest[folder]) {
			newest[folder] = path
		}
	}
	return newest
}

func appendTo(path string, tail []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(tail)
	return errors.Join(err, file.Close())
}

func zeros() []byte { return make([]byte, tornBytes) }

func garbage() []byte {
	tail := make([]byte, tornBytes)
	rand.Read(tail)
	return tail
}

// emptyFolder keeps the folder itself, which may be a mount point.
func emptyFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}
