package broker

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// The times by which ListOffsets asks for the two ends of a log.
const (
	latestOffset   = -1
	earliestOffset = -2
)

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
