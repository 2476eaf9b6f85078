package bench

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/usage"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// retained is what a topic holds at 1.3 million checks a day.
type retained struct {
	topic        string
	days, perDay int
	// samples are values that the stages really produced.
	samples [][]byte
}

func (l *retained) perPartition() int64 { return int64(l.days * l.perDay / partitions) }

const partitions = 4

// BenchmarkFullRetention starts `pricetide up` on 600,000 watches of 80,000 items, and on topics that hold all that
// their retention allows, with every record in a batch of its own. Then it reads them all. Run it with -benchtime 1x.
func BenchmarkFullRetention(b *testing.B) {
	// Each check is taken to be a record in changes too. A fifth reach prices: changes, and each item's first of a day.
	topics := []*retained{
		{topic: "observations", days: 3, perDay: 1_300_000},
		{topic: "changes", days: 7, perDay: 1_300_000},
		{topic: "prices", days: 30, perDay: 260_000},
	}
	pricetide, data := build(b), b.TempDir()
	s := &stack{B: b, data: data}
	// The stages begin after the offsets that the old records will get, as if they had read those long ago.
	for _, l := range topics {
		for partition := range partitions {
			s.writeSegment(l.topic, partition, l.perPartition(), nil)
		}
	}
	liveADay(pricetide, data, topics)
	var records, size int64
	for _, l := range topics {
		for partition := range partitions {
			size += s.writeRetained(l, partition)
			records += l.perPartition()
		}
	}

	ports, err := engine.FreePorts(1)
	s.must(err)
	address, began := fmt.Sprint("127.0.0.1:", ports[0]), time.Now()
	pricetide.start("up", "--data", data, "--listen", address)
	enginetest.Eventually(b, func() error { return s.call("", http.MethodGet, "http://"+address+"/readyz", "", io.Discard) })
	b.ReportMetric(time.Since(began).Seconds(), "s-to-ready")

	s.Config, err = engine.Find(data)
	s.must(err)
	for _, l := range topics {
		s.consume(l.topic, partitions*int(l.perPartition()), func(_, _ []byte) {})
	}
	peak, err := usage.PeakBytes("broker", filepath.Join(data, "broker"))
	s.must(err)
	b.ReportMetric(float64(peak)/1e6, "broker-peak-MB")
	b.ReportMetric(float64(records), "records")
	b.ReportMetric(float64(size)/1e9, "log-GB")
}

// liveADay takes the watches and each item's prices through the stages, and samples the topics.
func liveADay(pricetide program, data string, topics []*retained) {
	const items, stores, watches, users, batch = 80_000, 40, 600_000, 240_000, 5_000
	cfg := config.Default()
	cfg.Guard.ConfirmAfter = 0
	s, stopEngines := startEnginesIn(pricetide.B, cfg, data)
	defer stopEngines()
	m := marketOn(s, pricetide, items, stores)
	for first := 0; first < watches; first += batch {
		var some []*schemas.Watch
		for n := first; n < first+batch; n++ {
			item, user := m.item(n%items), uint64(1+n%users+n/users)
			target := &schemas.Target{TenThousandths: 100 * usualPrice / 2}
			some = append(some, &schemas.Watch{Id: catalog.NewWatchID(user, item.GetId()), UserId: user, Item: item, Target: target})
		}
		s.must(catalog.NewWriter(s.p).PutWatches(s.Context(), some))
	}
	m.observeAll(2, 0)
	defer pricetide.start("run", "index", "dedup", "guard", "history", "match", "notify", "--data", data)()
	s.await(pipeline.Watches.Name(), pipeline.Watches.Await, "index", "demand")
	s.awaitDrained()

	for _, l := range topics {
		reader := s.kafka(kgo.ConsumeTopics(l.topic))
		for len(l.samples) < 100 {
			for record := range reader.PollFetches(s.Context()).RecordsAll() {
				// This leaves out the requests to match a watch, which are tiny, and the packs of many checks.
				if size := len(record.Value); size > 64 && size < 512 {
					l.samples = append(l.samples, bytes.Clone(record.Value))
				}
			}
		}
		reader.Close()
	}
}

// writeRetained spreads a partition's old records evenly over all but the last hour of its retention.
func (s *stack) writeRetained(l *retained, partition int) (size int64) {
	const segmentBytes = 8 << 20
	span := time.Duration(l.days)*24*time.Hour - time.Hour
	oldest, apart := time.Now().Add(-span), span/time.Duration(l.perPartition())
	var (
		segment []byte
		base    int64
	)
	for offset := range l.perPartition() {
		at := oldest.Add(time.Duration(offset) * apart)
		segment = appendBatch(segment, offset, at, l.samples[int(offset)%len(l.samples)])
		if len(segment) >= segmentBytes || offset+1 == l.perPartition() {
			s.writeSegment(l.topic, partition, base, segment)
			size += int64(len(segment))
			segment, base = segment[:0], offset+1
		}
	}
	return size
}

func (s *stack) writeSegment(topic string, partition int, base int64, batches []byte) {
	dir := filepath.Join(s.data, "broker", "log", "partitions", fmt.Sprint(topic, "-", partition))
	s.must(os.MkdirAll(dir, 0o700))
	s.must(os.WriteFile(filepath.Join(dir, fmt.Sprint(base, ".dat")), batches, 0o600))
}

// appendBatch encodes a batch of one record.
func appendBatch(to []byte, offset int64, at time.Time, value []byte) []byte {
	const lengthEnd, checksumAt, checksumEnd = 12, 17, 21
	record := kmsg.Record{Key: []byte("9223372036854775807"), Value: value}
	record.Length = int32(len(record.AppendTo(nil)) - 1)
	batch := kmsg.RecordBatch{
		FirstOffset: offset, Magic: 2, FirstTimestamp: at.UnixMilli(), MaxTimestamp: at.UnixMilli(),
		ProducerID: -1, NumRecords: 1, Records: record.AppendTo(nil),
	}
	start := len(to)
	to = batch.AppendTo(to)
	encoded := to[start:]
	binary.BigEndian.PutUint32(encoded[lengthEnd-4:], uint32(len(encoded)-lengthEnd))
	binary.BigEndian.PutUint32(encoded[checksumAt:], crc32.Checksum(encoded[checksumEnd:], crc32.MakeTable(crc32.Castagnoli)))
	return to
}
