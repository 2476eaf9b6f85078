package catalog

import (
	"context"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// RepublishUsers writes to the users topic what it has lost and Redis still knows, deletions included,
// and demotes the lost versions. It gives the number of records written. Nothing else may be writing.
func (w *Writer) RepublishUsers(ctx context.Context, lost pipeline.Truncation) (int, error) {
	count, err := republisher[*schemas.UserEvent]{
		topic: pipeline.Users, lost: lost, validate: ValidateUserEvent,
		describe: describeUserEvent, stored: w.catalog.eachUserEvent,
	}.run(ctx, w.pipeline)
	if err != nil {
		return 0, err
	}
	return count, w.catalog.DemoteUsers(ctx, lost)
}

// RepublishWatches is RepublishUsers for the watches topic.
func (w *Writer) RepublishWatches(ctx context.Context, lost pipeline.Truncation) (int, error) {
	count, err := republisher[*schemas.Watch]{
		topic: pipeline.Watches, lost: lost, validate: ValidateWatch,
		describe: describeWatch, stored: w.catalog.eachWatchRecord,
	}.run(ctx, w.pipeline)
	if err != nil {
		return 0, err
	}
	return count, w.catalog.DemoteWatches(ctx, lost)
}

// description is what a republisher needs to know of a record.
type description[E any] struct {
	route, key string
	isDeletion bool
	deletion   E
}

func describeUserEvent(event *schemas.UserEvent) description[*schemas.UserEvent] {
	owner := ownerOf(event)
	return description[*schemas.UserEvent]{
		route: ident.Format(owner), key: ident.Pack(owner, event.GetChannel().GetId()) + string(event.GetToken().GetSha256()),
		isDeletion: isDeletion(event), deletion: deletionOf(event),
	}
}

func describeWatch(watch *schemas.Watch) description[*schemas.Watch] {
	return description[*schemas.Watch]{
		route: ident.Format(SubjectOf(watch)), key: ident.Pack(SubjectOf(watch), watch.GetId()),
		isDeletion: watch.GetDeleted(), deletion: Deletion(watch),
	}
}

// republisher compares what is left of a topic with Redis, and publishes the difference.
type republisher[E proto.Message] struct {
	topic    pipeline.Topic[E]
	lost     pipeline.Truncation
	validate func(E) error
	describe func(E) description[E]
	stored   func(context.Context, func([]Versioned[E]) error) error
}

// survivor is a key's last record in what is left of the topic.
type survivor[E any] struct {
	description[E]
	// isNew says that it was written after the loss, and so is newer than what Redis has.
	isNew, inRedis bool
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
	err = r.stored(ctx, func(records []Versioned[E]) error { return publish(r.missing(records, survivors)) })
	if err != nil {
		return 0, err
	}
	// Redis had applied these, so it lacks them only if their deletion is among what was lost.
	var deletions []E
	for _, s := range survivors {
		if !s.inRedis && !s.isNew && !s.isDeletion {
			deletions = append(deletions, s.deletion)
		}
	}
	err = publish(deletions)
	return count, err
}

func (r republisher[E]) survivors(ctx context.Context, p *pipeline.Pipeline) (map[string]*survivor[E], error) {
	survivors := map[string]*survivor[E]{}
	return survivors, r.topic.Replay(ctx, p, pipeline.AtEnd(), func(records []pipeline.Record[E]) error {
		for _, record := range records {
			if d := r.describe(record.Event); r.isAffected(d.route) && r.validate(record.Event) == nil {
				survivors[d.key] = &survivor[E]{description: d, isNew: r.lost.Covers(d.route, record.Offset)}
			}
		}
		return nil
	})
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
		if r.isAffected(d.route) && (!survived || (!s.isNew && r.lost.Covers(d.route, record.Version))) {
			events = append(events, record.Event)
		}
	}
	return events
}

func (r republisher[E]) isAffected(route string) bool { return r.lost.Covers(route, math.MaxInt64) }

func (c *Catalog) eachUserEvent(ctx context.Context, visit func([]Versioned[*schemas.UserEvent]) error) error {
	return c.eachStoredAccount(ctx, func(accounts []storedAccount) error {
		var records []Versioned[*schemas.UserEvent]
		for _, stored := range accounts {
			for _, part := range stored.parts() {
				event, err := part.event(stored.userID)
				if err != nil {
					return err
				}
				records = append(records, Versioned[*schemas.UserEvent]{Event: event, Version: part.version})
			}
		}
		return visit(records)
	})
}

func (c *Catalog) eachWatchRecord(ctx context.Context, visit func([]Versioned[*schemas.Watch]) error) error {
	return c.eachStoredWatch(ctx, func(watches []storedWatch) error {
		refs := make([]Ref, len(watches))
		for i, stored := range watches {
			refs[i] = stored.Ref
		}
		records, err := c.StoredWatches(ctx, refs)
		if err != nil {
			return err
		}
		return visit(records)
	})
}
