package broker

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// initProducerID returns a random id, which is unique without anything being stored.
func (*connection) initProducerID(
	_ context.Context, req *kmsg.InitProducerIDRequest, resp *kmsg.InitProducerIDResponse,
) {
	if req.TransactionalID != nil {
		resp.ErrorCode = kerr.TransactionalIDAuthorizationFailed.Code
		return
	}
	resp.ProducerID = rand.Int64()
	resp.ProducerEpoch = 0
}

// produce appends to all partitions at once, so that they wait for the disk together.
func (c *connection) produce(_ context.Context, req *kmsg.ProduceRequest, resp *kmsg.ProduceResponse) {
	var appending sync.WaitGroup
	for _, topic := range req.Topics {
		results := make([]kmsg.ProduceResponseTopicPartition, len(topic.Partitions))
		resp.Topics = append(resp.Topics, kmsg.ProduceResponseTopic{Topic: topic.Topic, Partitions: results})
		for i, sent := range topic.Partitions {
			appending.Go(func() { results[i] = c.appendBatch(partition{topic.Topic, sent.Partition}, sent.Records) })
		}
	}
	appending.Wait()
}

func (b *broker) appendBatch(to partition, batch []byte) kmsg.ProduceResponseTopicPartition {
	result := kmsg.NewProduceResponseTopicPartition()
	result.Partition = to.id
	log, err := b.topics.log(to)
	if err == nil {
		result.BaseOffset, err = log.Append(batch)
		result.LogStartOffset, _ = log.Bounds()
	}
	result.ErrorCode = b.errorCode(err)
	result.ErrorMessage = errorMessage(err)
	return result
}
