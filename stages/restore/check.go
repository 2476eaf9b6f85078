package restore

import (
	"context"
	"errors"

	"github.com/pricetide/pricetide/pipeline"
)

// markerKey is set from the first write of a restore to its last.
const markerKey = "pt:restoring"

var (
	errUnfinished = errors.New("a restore of Redis was not finished: run `pricetide restore` again")
	errNotEmpty   = errors.New("this Redis still holds pricetide's state: " +
		"to rebuild it all the same, stop every role and pass --force")
	errForeign = errors.New("the broker and Redis do not belong together: " +
		"this Redis holds the state of an installation with other topics, and each needs a Redis of its own: " +
		"check redis.addresses, kafka.brokers and kafka.topic_prefix or, " +
		"if this installation's broker was lost, run `pricetide restore --new-broker`")
)

// Check gives an error if roles must not start, because Redis is half restored or is another installation's.
func Check(ctx context.Context, p *pipeline.Pipeline) error {
	if err := refuseForeign(ctx, p); err != nil {
		return err
	}
	unfinished, err := isUnfinished(ctx, p)
	if unfinished {
		return errUnfinished
	}
	return err
}

func isUnfinished(ctx context.Context, p *pipeline.Pipeline) (bool, error) {
	marked, err := p.Redis().Exists(ctx, markerKey).Result()
	return marked > 0, err
}

func refuseForeign(ctx context.Context, p *pipeline.Pipeline) error {
	for _, stage := range statefulStages {
		foreign, err := stage.input.IsForeign(ctx, p, stage.name)
		if err != nil {
			return err
		}
		if foreign {
			return errForeign
		}
	}
	return nil
}
