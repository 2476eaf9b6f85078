package broker

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// maxFetchBytes bounds one response, whatever the client allows.
const maxFetchBytes = 8 << 20

// fetch answers as soon as a partition has records or an error, or else when the client's wait is over.
func (c *connection) fetch(ctx context.Context, req *kmsg.FetchRequest, resp *kmsg.FetchResponse) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(req.MaxWaitMillis)*time.Millisecond)
	defer cancel()
	appended := make(chan struct{}, 1)
	for _, topic := range req.Topics {
		for _, wanted := range topic.Partitions {
			if log, err := c.topics.log(partition{topic.Topic, wanted.Partition}); err == nil {
				stop := log.Notify(appended)
				defer stop()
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
func (b *broker) readPartitions(req *kmsg.FetchRequest, resp *kmsg.FetchResponse) (isReady bool) {
	resp.Topics = nil
	room := min(int(req.MaxBytes), maxFetchBytes)
	for _, topic := range req.Topics {
		read := kmsg.FetchResponseTopic{Topic: topic.Topic}
		for _, wanted := range topic.Partitions {
			result, err := b.readPartition(topic.Topic, wanted, room)
			result.ErrorCode = b.errorCode(err)
			room -= len(result.RecordBatches)
			isReady = isReady || err != nil || len(result.RecordBatches) > 0
			read.Partitions = append(read.Partitions, result)
		}
		resp.Topics = append(resp.Topics, read)
	}
	return isReady
}

// readPartition returns a partition's bounds, and its records if the response has room left.
// The result is fit to send even with an error.
func (b *broker) readPartition(
	topic string, wanted kmsg.FetchRequestTopicPartition, room int,
) (kmsg.FetchResponseTopicPartition, error) {
	result := kmsg.NewFetchResponseTopicPartition()
	result.Partition = wanted.Partition
	result.RecordBatches = []byte{} // Nil would be sent as null.
	log, err := b.topics.log(partition{topic, wanted.Partition})
	if err != nil {
		return result, err
	}
	var batches []byte
	if room > 0 {
		batches, err = log.Read(wanted.FetchOffset, min(room, int(wanted.PartitionMaxBytes)))
	}
	if len(batches) > 0 {
		result.RecordBatches = batches
	}
	result.LogStartOffset, result.HighWatermark = log.Bounds()
	result.LastStableOffset = result.HighWatermark
	return result, err
}
