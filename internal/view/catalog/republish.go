package catalog

import (
	"context"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// RepublishUsers writes back to the users topic what it has lost and Redis still knows, deletions included, and
// demotes the lost versions. It returns the number of records written. Nothing else may write meanwhile.
func (w *Writer) RepublishUsers(ctx context.Context, lost pipeline.Truncation) (int, error) {
	users := republisher[*schemas.UserEvent]{
		topic:      pipeline.Users,
		lost:       lost,
		validate:   ValidateUserEvent,
		describe:   describeUserEvent,
		eachStored: w.catalog.eachUserEvent,
	}
	count, err := users.run(ctx, w.pipeline)
	if err != nil {
		return 0, err
	}
	return count, w.catalog.DemoteUsers(ctx, lost)
}

// RepublishWatches is RepublishUsers for the watches topic.
func (w *Writer) RepublishWatches(ctx context.Context, lost pipeline.Truncation) (int, error) {
	watches := republisher[*schemas.Watch]{
		topic:      pipeline.Watches,
		lost:       lost,
		validate:   ValidateWatch,
		describe:   describeWatch,
		eachStored: w.catalog.eachWatchRecord,
	}
	count, err := watches.run(ctx, w.pipeline)
	if err != nil {
		return 0, err
	}
	return count, w.catalog.DemoteWatches(ctx, lost)
}

// description is what a republisher needs to know of a record.
type description[E any] struct {
	// partitionKey decides the record's partition.
	partitionKey string
	// key identifies the user, token, channel or watch that the record is of.
	key        string
	isDeletion bool
	// deletion is the record that would delete it.
	deletion E
}

func describeUserEvent(event *schemas.UserEvent) description[*schemas.UserEvent] {
	owner := ownerOf(event)
	return description[*schemas.UserEvent]{
		partitionKey: ident.Format(owner),
		key:          ident.Pack(owner, event.GetChannel().GetId()) + string(event.GetToken().GetSha256()),
		isDeletion:   isDeletion(event),
		deletion:     deletionOf(event),
	}
}

func describeWatch(watch *schemas.Watch) description[*schemas.Watch] {
	return description[*schemas.Watch]{
		partitionKey: ident.Format(SubjectOf(watch)),
		key:          ident.Pack(SubjectOf(watch), watch.GetId()),
		isDeletion:   watch.GetDeleted(),
		deletion:     Deletion(watch),
	}
}

// republisher compares what is left of a topic with Redis, and publishes the difference.
type republisher[E proto.Message] struct {
	topic    pipeline.Topic[E]
	lost     pipeline.Truncation
	validate func(E) error
	describe func(E) description[E]
	// eachStored visits all the records that Redis holds.
	eachStored func(context.Context, func([]Versioned[E]) error) error
}

// survivor is a key's last record in what is left of the topic.
type survivor[E any] struct {
	description[E]
	// isNew is set if the record was written after the loss, and so is newer than what Redis has.
	isNew bool
	// inRedis is set once Redis is found to hold the key.
	inRedis bool
}

func (r republisher[E]) run(ctx context.Context, p *pipeline.Pipeline) (count int, err error) {
	if r.lost.IsZero() {
		return 0, nil
	}
	survivors, err := r.survivors(ctx, p)
	if err != nil {
		return 0, err
	}
	publish := func(events []E) error {
		count += len(events)
		_, err := r.topic.Publish(ctx, p, events...)
		return err
	}
	err = r.eachStored(ctx, func(records []Versioned[E]) error { return publish(r.missing(records, survivors)) })
	if err != nil {
		return 0, err
	}
	// Redis applied every record from before the loss. If it lacks one now, the topic has lost its deletion.
	var deletions []E
	for _, s := range survivors {
		if !s.inRedis && !s.isNew && !s.isDeletion {
			deletions = append(deletions, s.deletion)
		}
	}
	err = publish(deletions)
	return count, err
}

// survivors returns, by key, the last valid record that is left in the partitions that lost records.
func (r republisher[E]) survivors(ctx context.Context, p *pipeline.Pipeline) (map[string]*survivor[E], error) {
	survivors := map[string]*survivor[E]{}
	err := r.topic.Replay(ctx, p, pipeline.AtEnd(), func(records []pipeline.Record[E]) error {
		for _, record := range records {
			d := r.describe(record.Event)
			if r.isAffected(d.partitionKey) && r.validate(record.Event) == nil {
				survivors[d.key] = &survivor[E]{description: d, isNew: r.lost.Covers(d.partitionKey, record.Offset)}
			}
		}
		return nil
	})
	return survivors, err
}

// missing picks the stored records that the topic lacks, and marks the survivors that Redis has.
func (r republisher[E]) missing(records []Versioned[E], survivors map[string]*survivor[E]) []E {
	var events []E
	for _, record := range records {
		d := r.describe(record.Event)
		s, survived := survivors[d.key]
		if survived {
			s.inRedis = true
		}
		editWasLost := survived && !s.isNew && r.lost.Covers(d.partitionKey, record.Version)
		if r.isAffected(d.partitionKey) && (!survived || editWasLost) {
			events = append(events, record.Event)
		}
	}
	return events
}

// isAffected reports whether a key's partition has lost any records.
func (r republisher[E]) isAffected(partitionKey string) bool {
	return r.lost.Covers(partitionKey, math.MaxInt64)
}
