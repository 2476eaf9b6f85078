package topics

import (
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	// partitioner is Kafka's default (murmur2). It can be shared, as it keeps no state for records that have a key.
	partitioner = kgo.StickyKeyPartitioner(nil).ForTopic("")
	// scratchRecords saves an allocation for each key, since the partitioner takes only whole records.
	scratchRecords = sync.Pool{New: func() any { return &kgo.Record{Key: []byte{}} }}
)

// Partitions gives the number of partitions, which is the same in every topic.
func (c *Client) Partitions() int32 { return c.partitions }

// PartitionFor gives the partition that a partition key belongs in.
func (c *Client) PartitionFor(partitionKey string) int32 {
	scratch, _ := scratchRecords.Get().(*kgo.Record)
	defer scratchRecords.Put(scratch)
	scratch.Key = append(scratch.Key[:0], partitionKey...)
	return c.partitionOf(scratch)
}

func (c *Client) partitionOf(record *kgo.Record) int32 {
	return int32(partitioner.Partition(record, int(c.partitions)))
}
