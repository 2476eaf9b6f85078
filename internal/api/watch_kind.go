package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/schemas"
)

// Statuses of a watch. Only one on a route is ever triggered.
const (
	statusActive    = "active"
	statusPaused    = "paused"
	statusTriggered = "triggered"
	statusExpired   = "expired"
)

// watchKind is the operations that watches on products and on routes share. Neither kind sees the other's.
type watchKind[Shown any] struct {
	*server
	noun    string
	flights bool
	show    func(context.Context, []*schemas.Watch) ([]Shown, error)
}

// edit changes a watch, or refuses to.
type edit func(*schemas.Watch) error

func (k watchKind[Shown]) create(ctx context.Context, user *schemas.User, item *schemas.Item, fill edit) (*reply[Shown], error) {
	watch := &schemas.Watch{Id: catalog.NewWatchID(user.GetId(), item.GetId()), UserId: user.GetId(), Item: item, CreatedAtMs: time.Now().UnixMilli()}
	if err := fill(watch); err != nil {
		return nil, err
	}
	// Requests of one moment may pass the limit together. A lock would stop that, but queue them all behind the broker.
	count, err := k.catalog.CountWatches(ctx, user.GetId())
	if err != nil {
		return nil, redisServer.failed(err)
	}
	if count >= k.limits.WatchesPerUser {
		return nil, k.tooManyWatches()
	}
	return k.save(ctx, watch)
}

func (k watchKind[Shown]) get(ctx context.Context, who caller, in *Owned) (*reply[Shown], error) {
	watch, err := k.own(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	return k.showOne(ctx, watch)
}

func (k watchKind[Shown]) update(ctx context.Context, who caller, in Owned, change edit) (*reply[Shown], error) {
	// Read twice: first so that nobody can lock another's watch, then to edit its newest state.
	watch, err := k.own(ctx, who, in)
	if err != nil {
		return nil, err
	}
	unlock, err := k.lock(ctx, watch.GetId())
	if err != nil {
		return nil, err
	}
	defer unlock()
	if watch, err = k.own(ctx, who, in); err != nil {
		return nil, err
	}
	if err := change(watch); err != nil {
		return nil, err
	}
	return k.save(ctx, watch)
}

func (k watchKind[Shown]) remove(ctx context.Context, who caller, in *Owned) (*noContent, error) {
	watch, err := k.own(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	return &noContent{}, brokerOrRedis.failed(k.writer.DeleteWatch(ctx, watch))
}

func (k watchKind[Shown]) own(ctx context.Context, who caller, in Owned) (*schemas.Watch, error) {
	user, id, err := k.resolve(ctx, who, k.noun, in)
	if err != nil {
		return nil, err
	}
	watch, err := k.catalog.Watch(ctx, user.GetId(), id)
	if errors.Is(err, catalog.ErrNotFound) || err == nil && catalog.IsFlight(watch) != k.flights {
		return nil, notFound(k.noun, in.ID)
	}
	return watch, redisServer.failed(err)
}

// save prepares its answer first, so that nothing can fail once the watch is saved.
func (k watchKind[Shown]) save(ctx context.Context, watch *schemas.Watch) (*reply[Shown], error) {
	answer, err := k.showOne(ctx, watch)
	if err != nil {
		return nil, err
	}
	err = k.writer.PutWatch(ctx, watch)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, notFound(k.noun, ident.Format(watch.GetId()))
	}
	return answer, brokerOrRedis.failed(err)
}

func (k watchKind[Shown]) showOne(ctx context.Context, watch *schemas.Watch) (*reply[Shown], error) {
	shown, err := k.show(ctx, []*schemas.Watch{watch})
	if err != nil {
		return nil, err
	}
	return &reply[Shown]{shown[0]}, nil
}

func (s *server) tooManyWatches() error {
	return problem(http.StatusUnprocessableEntity, "a user has at most %d watches and alerts together (limits.watches_per_user): delete one first", s.limits.WatchesPerUser)
}

// listingFailed explains an error of the catalog's lists, if there is one.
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
