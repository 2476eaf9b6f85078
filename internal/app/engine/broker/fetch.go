package broker

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// maxFetchBytes bounds one response, whatever the client allows.
const maxFetchBytes = 8 << 20

// The times by which ListOffsets asks for the two ends of a log.
const (
	latestOffset   = -1
	earliestOffset = -2
)

// fetch answers as soon as a partition has records or an error, or else when the client's wait is over.
func (c *connection) fetch(ctx context.Context, req *kmsg.FetchRequest, resp *kmsg.FetchResponse) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(req.MaxWaitMillis)*time.Millisecond)
	defer cancel()
	appended := make(chan struct{}, 1)
	for _, topic := range req.Topics {
		for _, wanted := range topic.Partitions {
			if log, err := c.topics.log(partition{topic.Topic, wanted.Partition}); err == nil {
				defer log.Notify(appended)()
			}
		}
	}
	for !c.readPartitions(req, resp) {
		select {
		case <-appended:
		case <-ctx.Done():
			return
		}
	}
}

// readPartitions fills in the response, and reports whether it holds any records or errors.
func (b *broker) readPartitions(req *kmsg.FetchRequest, resp *kmsg.FetchResponse) (hasNews bool) {
	resp.Topics = nil
	room := min(int(req.MaxBytes), maxFetchBytes)
	for _, topic := range req.Topics {
		read := kmsg.FetchResponseTopic{Topic: topic.Topic}
		for _, wanted := range topic.Partitions {
			result := kmsg.NewFetchResponseTopicPartition()
			result.Partition, result.RecordBatches = wanted.Partition, []byte{}
			log, err := b.topics.log(partition{topic.Topic, wanted.Partition})
			if err == nil {
				var batches []byte
				if room > 0 {
					batches, err = log.Read(wanted.FetchOffset, min(room, int(wanted.PartitionMaxBytes)))
				}
				if len(batches) > 0 {
					result.RecordBatches = batches
				}
				result.LogStartOffset, result.HighWatermark = log.Bounds()
				result.LastStableOffset = result.HighWatermark
			}
			result.ErrorCode = b.errorCode(err)
			room -= len(result.RecordBatches)
			hasNews = hasNews || err != nil || len(result.RecordBatches) > 0
			read.Partitions = append(read.Partitions, result)
		}
		resp.Topics = append(resp.Topics, read)
	}
	return hasNews
}

func (c *connection) listOffsets(_ context.Context, req *kmsg.ListOffsetsRequest, resp *kmsg.ListOffsetsResponse) {
	for _, topic := range req.Topics {
		listed := kmsg.ListOffsetsResponseTopic{Topic: topic.Topic}
		for _, wanted := range topic.Partitions {
			result := kmsg.NewListOffsetsResponseTopicPartition()
			result.Partition = wanted.Partition
			log, err := c.topics.log(partition{topic.Topic, wanted.Partition})
			switch {
			case err != nil:
			case wanted.Timestamp == earliestOffset:
				result.Offset, _ = log.Bounds()
			case wanted.Timestamp == latestOffset:
				_, result.Offset = log.Bounds()
			default:
				result.Offset, result.Timestamp, err = log.OffsetAt(wanted.Timestamp)
			}
			result.ErrorCode = c.errorCode(err)
			listed.Partitions = append(listed.Partitions, result)
		}
		resp.Topics = append(resp.Topics, listed)
	}
}
