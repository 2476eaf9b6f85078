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

// edit changes a user's watch, or refuses to. It gives the answer too, so that nothing can fail once the watch is saved.
type edit[Shown any] func(context.Context, *schemas.User, *schemas.Watch) (Shown, error)

// create reads all that it needs at once: under load, each round trip to Redis waits behind a stage's batch.
func (k watchKind[Shown]) create(ctx context.Context, user *schemas.User, item *schemas.Item, fill edit[Shown]) (*reply[Shown], error) {
	// Requests of one moment may pass the limit together. A lock would stop that, but queue them all behind the broker.
	var counting errgroup.Group
	counting.Go(func() error {
		count, err := k.catalog.CountWatches(ctx, user.GetId())
		if count >= k.limits.WatchesPerUser {
			return k.tooManyWatches()
		}
		return redisServer.failed(err)
	})
	watch := &schemas.Watch{Id: catalog.NewWatchID(user.GetId(), item.GetId()), UserId: user.GetId(), Item: item, CreatedAtMs: time.Now().UnixMilli()}
	shown, err := fill(ctx, user, watch)
	if err := cmp.Or(err, counting.Wait()); err != nil {
		return nil, err
	}
	return &reply[Shown]{shown}, k.save(ctx, watch)
}

func (k watchKind[Shown]) get(ctx context.Context, who caller, in *Owned) (*reply[Shown], error) {
	watch, err := k.own(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	shown, err := k.showOne(ctx, watch)
	return &reply[Shown]{shown}, err
}

func (k watchKind[Shown]) update(ctx context.Context, who caller, in Owned, change edit[Shown]) (*reply[Shown], error) {
	user, id, err := k.resolve(ctx, who, k.noun, in)
	if err != nil {
		return nil, err
	}
	// Read twice: first so that nobody can lock another's watch, then to edit its newest state.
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
	return &reply[Shown]{shown}, k.save(ctx, watch)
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
	return k.find(ctx, user, id)
}

func (k watchKind[Shown]) find(ctx context.Context, user *schemas.User, id uint64) (*schemas.Watch, error) {
	watch, err := k.catalog.Watch(ctx, user.GetId(), id)
	if errors.Is(err, catalog.ErrNotFound) || err == nil && catalog.IsFlight(watch) != k.flights {
		return nil, notFound(k.noun, ident.Format(id))
	}
	return watch, redisServer.failed(err)
}

func (k watchKind[Shown]) save(ctx context.Context, watch *schemas.Watch) error {
	err := k.writer.PutWatch(ctx, watch)
	if errors.Is(err, catalog.ErrNotFound) {
		return notFound(k.noun, ident.Format(watch.GetId()))
	}
	return brokerOrRedis.failed(err)
}

func (k watchKind[Shown]) showOne(ctx context.Context, watch *schemas.Watch) (Shown, error) {
	shown, err := k.show(ctx, []*schemas.Watch{watch})
	if err != nil {
		var none Shown
		return none, err
	}
	return shown[0], nil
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
