package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
)

// tally is an amount, split by where it is.
type tally map[string]int

func (t tally) total() int {
	sum := 0
	for _, amount := range t {
		sum += amount
	}
	return sum
}

// footprint is what a stack keeps outside ClickHouse, which is meant to grow.
type footprint struct {
	// counts and sizes are by the name of what they measure, such as "Redis keys".
	counts, sizes map[string]tally
	folder        []storedFile
	memoryMiB     tally
}

func (f footprint) String() string {
	totals := tally{}
	for _, measures := range []map[string]tally{f.counts, f.sizes} {
		for name, amounts := range measures {
			totals[name] = amounts.total()
		}
	}
	return fmt.Sprintf("%v; resident MiB: %v", totals, f.memoryMiB)
}

// growthSince describes each measure that has grown by more than the given count or bytes. It is empty if none has.
func (f footprint) growthSince(first footprint, count, size int) string {
	return describeGrowth(first.counts, f.counts, count) + describeGrowth(first.sizes, f.sizes, size)
}

func describeGrowth(before, after map[string]tally, allowed int) string {
	var text strings.Builder
	for name, now := range after {
		was := before[name]
		if now.total() <= was.total()+allowed {
			continue
		}
		fmt.Fprintf(&text, "%s grew from %d to %d\n", name, was.total(), now.total())
		for _, place := range slices.Sorted(maps.Keys(now)) {
			if now[place] > was[place] {
				fmt.Fprintf(&text, "\t%q: %d to %d\n", place, was[place], now[place])
			}
		}
	}
	return text.String()
}

// measureRunning gives the part of a footprint that is in memory.
func (e *embedded) measureRunning() footprint {
	e.t.Helper()
	keys, entries, size := e.measureRedis()
	return footprint{
		counts:    map[string]tally{"Redis keys": keys, "Redis entries": entries},
		sizes:     map[string]tally{"Redis bytes": size},
		memoryMiB: e.residentMiB(),
	}
}

// addFolder adds the part that is on disk, by kind of file.
func (f *footprint) addFolder(folder []storedFile) {
	files, records, brokerBytes, otherBytes := tally{}, tally{}, tally{}, tally{}
	for _, file := range folder {
		kind := kindOf(file.name)
		files[kind]++
		records[kind] += len(file.records)
		if strings.HasPrefix(file.name, string(engine.Broker)) {
			brokerBytes[kind] += len(file.content)
		} else {
			otherBytes[kind] += len(file.content)
		}
	}
	f.folder = folder
	f.counts["files"], f.counts["records"] = files, records
	f.sizes["broker's bytes"], f.sizes["other files' bytes"] = brokerBytes, otherBytes
}

// variablePart matches the ids, ports and partition numbers in which names of one kind differ.
var variablePart = regexp.MustCompile(`[0-9a-z]{12,}|\d+`)

func kindOf(name string) string { return variablePart.ReplaceAllString(name, "N") }

func (s *stack) redis() redis.UniversalClient {
	s.t.Helper()
	cfg, err := engine.Find(s.data)
	must(s.t, err)
	client, err := connect.Redis(cfg.Redis)
	must(s.t, err)
	s.t.Cleanup(func() { _ = client.Close() })
	return client
}

// measureKeys gives each key's name, entries and serialized bytes, all as of one moment.
var measureKeys = redis.NewScript(`
	local counters = {hash = 'HLEN', zset = 'ZCARD', set = 'SCARD', list = 'LLEN', stream = 'XLEN', string = 'EXISTS'}
	local rows = {}
	for _, key in ipairs(redis.call('KEYS', '*')) do
		local counter = counters[redis.call('TYPE', key).ok]
		table.insert(rows, {key, redis.call(counter, key), #key + #redis.call('DUMP', key)})
	end
	return rows`)

// measureRedis tallies by kind of key. An entry is a string, or a member of a collection.
func (s *stack) measureRedis() (keys, entries, size tally) {
	s.t.Helper()
	rows, err := measureKeys.Run(s.t.Context(), s.redis(), nil).Slice()
	must(s.t, err)
	keys, entries, size = tally{}, tally{}, tally{}
	for _, row := range rows {
		cells := row.([]any)
		kind := kindOf(cells[0].(string))
		keys[kind]++
		entries[kind] += int(cells[1].(int64))
		size[kind] += int(cells[2].(int64))
	}
	return keys, entries, size
}

// storedFile is a file of the data folder, named from its top.
type storedFile struct {
	name    string
	content []byte
	// records are those of a broker's segment, decompressed.
	records []*kgo.Record
}

// readFolder reads a stopped stack's files, but for ClickHouse's.
func (e *embedded) readFolder() []storedFile {
	e.t.Helper()
	var files []storedFile
	folder := os.DirFS(e.data)
	must(e.t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == string(engine.ClickHouse) {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		file := storedFile{name: name}
		file.content, err = fs.ReadFile(folder, name)
		if err == nil && filepath.Ext(name) == ".dat" {
			file.records, err = decodeSegment(file.content)
		}
		files = append(files, file)
		return err
	}))
	return files
}

func decodeSegment(batches []byte) ([]*kgo.Record, error) {
	response := &kmsg.FetchResponseTopicPartition{RecordBatches: batches}
	decoded, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{}, response, kgo.DefaultDecompressor(), nil)
	return decoded.Records, decoded.Err
}

// filesWith names the files that hold a text, be it in a compressed record.
func filesWith(files []storedFile, text string) []string {
	holdsText := func(record *kgo.Record) bool {
		return bytes.Contains(record.Key, []byte(text)) || bytes.Contains(record.Value, []byte(text))
	}
	var names []string
	for _, file := range files {
		if bytes.Contains(file.content, []byte(text)) || slices.ContainsFunc(file.records, holdsText) {
			names = append(names, file.name)
		}
	}
	return names
}

// residentMiB gives the memory of `up`, its broker and its Redis.
func (e *embedded) residentMiB() tally {
	e.t.Helper()
	memory := tally{}
	for _, pid := range append(e.descendants(), e.up.Process.Pid) {
		row, _ := exec.CommandContext(e.t.Context(), "ps", "-ww", "-o", "rss=,args=", "-p", strconv.Itoa(pid)).Output()
		// The size is followed by the program and its arguments.
		switch fields := strings.Fields(string(row)); {
		case len(fields) < 3:
		case fields[2] == "up":
			memory["up"] = mebibytes(fields[0])
		case strings.HasSuffix(fields[1], "-server"):
			memory["Redis"] = mebibytes(fields[0])
		case fields[2] == engine.ChildCommand && fields[3] == string(engine.Broker):
			memory["broker"] = mebibytes(fields[0])
		}
	}
	return memory
}

func mebibytes(kibibytes string) int {
	size, _ := strconv.Atoi(kibibytes)
	return size >> 10
}
