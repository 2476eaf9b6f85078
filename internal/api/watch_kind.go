package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// The statuses of a watch. Only a watch on a route is ever triggered.
const (
	statusActive    = "active"
	statusPaused    = "paused"
	statusTriggered = "triggered"
	statusExpired   = "expired"
)

// watchKind implements the operations that /v1/watches (products) and /v1/alerts (flight routes) share.
// View is the type that a watch is shown as. A watch of one kind is not found through the other.
type watchKind[View any] struct {
	*server
	// noun is what errors call a watch of this kind.
	noun string
	// flights is set for watches on routes.
	flights bool
	show    func(context.Context, []*schemas.Watch) ([]View, error)
}

// editFunc changes a user's watch in memory, or refuses to. It also builds the response, so that nothing can fail
// once the watch has been saved.
type editFunc[View any] func(context.Context, *schemas.User, *schemas.Watch) (View, error)

// create saves a new watch on an item, with the settings that fill gives it.
// It counts the user's watches while fill runs: under load, each round trip to Redis waits behind a stage's batch.
func (k watchKind[View]) create(
	ctx context.Context, user *schemas.User, item *schemas.Item, fill editFunc[View],
) (*reply[View], error) {
	// Concurrent requests may pass the limit together. A lock would stop that, but queue them all behind the broker.
	var limitCheck errgroup.Group
	limitCheck.Go(func() error {
		count, err := k.catalog.CountWatches(ctx, user.GetId())
		if count >= k.config.Limits.WatchesPerUser {
			return k.tooManyWatches()
		}
		return redisServer.failed(err)
	})
	watch := blankWatch(user.GetId(), item, time.Now())
	shown, err := fill(ctx, user, watch)
	if err := cmp.Or(err, limitCheck.Wait()); err != nil {
		return nil, err
	}
	return &reply[View]{shown}, k.save(ctx, watch)
}

// blankWatch returns a new watch that has no settings yet.
func blankWatch(userID uint64, item *schemas.Item, now time.Time) *schemas.Watch {
	return &schemas.Watch{
		Id:          catalog.NewWatchID(userID, item.GetId()),
		UserId:      userID,
		Item:        item,
		CreatedAtMs: now.UnixMilli(),
	}
}

func (k watchKind[View]) get(ctx context.Context, who caller, in *Resource) (*reply[View], error) {
	watch, err := k.requested(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	shown, err := k.showOne(ctx, watch)
	return &reply[View]{shown}, err
}

func (k watchKind[View]) update(
	ctx context.Context, who caller, in Resource, change editFunc[View],
) (*reply[View], error) {
	user, id, err := k.ownerAndID(ctx, who, k.noun, in)
	if err != nil {
		return nil, err
	}
	// Read the watch before the lock, so that nobody can lock another user's watch, and again under the lock,
	// so that the edit starts from the newest record.
	if _, err := k.find(ctx, user, id); err != nil {
		return nil, err
	}
	unlock, err := k.lock(ctx, id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	watch, err := k.find(ctx, user, id)
	if err != nil {
		return nil, err
	}
	shown, err := change(ctx, user, watch)
	if err != nil {
		return nil, err
	}
	return &reply[View]{shown}, k.save(ctx, watch)
}

func (k watchKind[View]) remove(ctx context.Context, who caller, in *Resource) (*noContent, error) {
	watch, err := k.requested(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	return &noContent{}, brokerOrRedis.failed(k.writer.DeleteWatch(ctx, watch))
}

// requested returns the watch that a request's path names.
func (k watchKind[View]) requested(ctx context.Context, who caller, in Resource) (*schemas.Watch, error) {
	user, id, err := k.ownerAndID(ctx, who, k.noun, in)
	if err != nil {
		return nil, err
	}
	return k.find(ctx, user, id)
}

func (k watchKind[View]) find(ctx context.Context, user *schemas.User, id uint64) (*schemas.Watch, error) {
	watch, err := k.catalog.Watch(ctx, user.GetId(), id)
	if errors.Is(err, catalog.ErrNotFound) || err == nil && catalog.IsFlight(watch) != k.flights {
		return nil, notFound(k.noun, ident.Format(id))
	}
	return watch, redisServer.failed(err)
}

func (k watchKind[View]) save(ctx context.Context, watch *schemas.Watch) error {
	err := k.writer.PutWatch(ctx, watch)
	if errors.Is(err, catalog.ErrNotFound) {
		return notFound(k.noun, ident.Format(watch.GetId()))
	}
	return brokerOrRedis.failed(err)
}

func (k watchKind[View]) showOne(ctx context.Context, watch *schemas.Watch) (View, error) {
	shown, err := k.show(ctx, []*schemas.Watch{watch})
	if err != nil {
		var none View
		return none, err
	}
	return shown[0], nil
}

func (s *server) tooManyWatches() error {
	const format = "a user has at most %d watches and alerts together (limits.watches_per_user): delete one first"
	return problem(http.StatusUnprocessableEntity, format, s.config.Limits.WatchesPerUser)
}

// listingFailed translates the error of reading a page of watches.
func listingFailed(err error) error {
	if errors.Is(err, catalog.ErrInvalid) {
		return badCursor()
	}
	return redisServer.failed(err)
}

func watchStatus(watch *schemas.Watch, now time.Time) string {
	switch expiry := watch.GetExpiresAtMs(); {
	case expiry != 0 && expiry <= now.UnixMilli():
		return statusExpired
	case watch.GetPaused():
		return statusPaused
	default:
		return statusActive
	}
}
