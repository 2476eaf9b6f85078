package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/latest"
	"github.com/pricetide/pricetide/schemas"
)

// Watch is a user's interest in an item, as the API shows it.
type Watch struct {
	WatchID string `json:"watch_id"`
	Status  string `json:"status" enum:"active,paused,expired"`
	Item
	TargetPrice          amount                       `json:"target_price" doc:"Null means any drop."`
	TargetCurrency       *string                      `json:"target_currency" doc:"Null means the item's own."`
	BackInStock          bool                         `json:"back_in_stock"`
	NotificationChannels []named[schemas.ChannelKind] `json:"notification_channels" nullable:"false" doc:"Empty means all that the user has."`
	Paused               bool                         `json:"paused"`
	ExpiresAt            *time.Time                   `json:"expires_at"`
	CreatedAt            *time.Time                   `json:"created_at"`
}

type watchList struct {
	Watches []Watch `json:"watches" nullable:"false"`
	Page
}

type newWatch struct {
	Subject
	WatchSettings
	UserID numeral `json:"user_id,omitempty" doc:"The user whom an admin acts for."`
}

type createWatchRequest struct {
	OnBehalf
	Body newWatch
}

type editWatchRequest struct {
	Owned
	Body WatchSettings
}

func (s *server) routeWatches() {
	route(s, describe("POST /v1/watches", "create-watch", "Watch an item").answering(http.StatusCreated), s.createWatch)
	route(s, describe("GET /v1/watches", "list-watches", "List your watches, oldest first"), s.listWatches)
	route(s, describe("GET /v1/watches/{id}", "get-watch", "Show a watch"), s.getWatch)
	route(s, describe("PATCH /v1/watches/{id}", "edit-watch", "Change a watch"), s.editWatch)
	route(s, describe("DELETE /v1/watches/{id}", "delete-watch", "Delete a watch"), s.deleteWatch)
}

func (s *server) createWatch(ctx context.Context, who caller, in *createWatchRequest) (*reply[Watch], error) {
	user, err := s.creator(ctx, who, in.OnBehalf, in.Body.UserID)
	if err != nil {
		return nil, err
	}
	item, err := s.itemToWatch(ctx, who, in.Body.Subject)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	watch := &schemas.Watch{Id: catalog.NewWatchID(user.GetId(), item.GetId()), UserId: user.GetId(), Item: item, CreatedAtMs: now.UnixMilli()}
	if err := s.apply(ctx, in.Body.WatchSettings, watch); err != nil {
		return nil, err
	}
	// Requests of one moment may pass the limit together. A lock would stop that, but queue them all behind the broker.
	count, err := s.catalog.CountWatches(ctx, user.GetId())
	if err != nil {
		return nil, redisServer.failed(err)
	}
	if count >= s.limits.WatchesPerUser {
		return nil, problem(http.StatusUnprocessableEntity, "a user has at most %d watches (limits.watches_per_user): delete one first", s.limits.WatchesPerUser)
	}
	return s.saveWatch(ctx, watch)
}

func (s *server) listWatches(ctx context.Context, who caller, in *listRequest) (*reply[watchList], error) {
	user, err := s.owner(ctx, who, in.OnBehalf)
	if err != nil {
		return nil, err
	}
	watches, next, err := s.catalog.Watches(ctx, user.GetId(), in.Cursor, in.Limit)
	if errors.Is(err, catalog.ErrInvalid) {
		return nil, badCursor()
	}
	if err != nil {
		return nil, redisServer.failed(err)
	}
	shown, err := s.showWatches(ctx, watches...)
	if err != nil {
		return nil, err
	}
	return &reply[watchList]{watchList{Watches: shown, Page: Page{textOrNull(next)}}}, nil
}

func (s *server) getWatch(ctx context.Context, who caller, in *Owned) (*reply[Watch], error) {
	watch, err := s.ownWatch(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	return s.showWatch(ctx, watch)
}

func (s *server) editWatch(ctx context.Context, who caller, in *editWatchRequest) (*reply[Watch], error) {
	// Read twice: first so that nobody can lock another's watch, then to edit its newest state.
	watch, err := s.ownWatch(ctx, who, in.Owned)
	if err != nil {
		return nil, err
	}
	unlock, err := s.lock(ctx, watch.GetId())
	if err != nil {
		return nil, err
	}
	defer unlock()
	if watch, err = s.ownWatch(ctx, who, in.Owned); err != nil {
		return nil, err
	}
	if err := s.apply(ctx, in.Body, watch); err != nil {
		return nil, err
	}
	return s.saveWatch(ctx, watch)
}

func (s *server) deleteWatch(ctx context.Context, who caller, in *Owned) (*noContent, error) {
	watch, err := s.ownWatch(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	return &noContent{}, brokerOrRedis.failed(s.writer.DeleteWatch(ctx, watch))
}

func (s *server) ownWatch(ctx context.Context, who caller, in Owned) (*schemas.Watch, error) {
	user, id, err := s.resolve(ctx, who, "watch", in)
	if err != nil {
		return nil, err
	}
	watch, err := s.catalog.Watch(ctx, user.GetId(), id)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, notFound("watch", in.ID)
	}
	return watch, redisServer.failed(err)
}

// saveWatch prepares its answer first, so that nothing can fail once the watch is saved.
func (s *server) saveWatch(ctx context.Context, watch *schemas.Watch) (*reply[Watch], error) {
	answer, err := s.showWatch(ctx, watch)
	if err != nil {
		return nil, err
	}
	err = s.writer.PutWatch(ctx, watch)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, notFound("watch", answer.Body.WatchID)
	}
	return answer, brokerOrRedis.failed(err)
}

func (s *server) showWatch(ctx context.Context, watch *schemas.Watch) (*reply[Watch], error) {
	shown, err := s.showWatches(ctx, watch)
	if err != nil {
		return nil, err
	}
	return &reply[Watch]{shown[0]}, nil
}

func (s *server) showWatches(ctx context.Context, watches ...*schemas.Watch) ([]Watch, error) {
	known, err := latest.Read(ctx, s.pipeline, convert(watches, catalog.SubjectOf))
	if err != nil {
		return nil, redisServer.failed(err)
	}
	now := time.Now()
	return convert(watches, func(watch *schemas.Watch) Watch { return watchOf(watch, known[catalog.SubjectOf(watch)], now) }), nil
}

func watchOf(watch *schemas.Watch, known latest.Item, now time.Time) Watch {
	shown := Watch{
		WatchID:              ident.Format(watch.GetId()),
		Status:               watchStatus(watch, now),
		Item:                 itemOf(watch.GetItem(), known),
		BackInStock:          watch.GetBackInStock(),
		NotificationChannels: convert(watch.GetChannels(), nameOf),
		Paused:               watch.GetPaused(),
		ExpiresAt:            timeOf(watch.GetExpiresAtMs()),
		CreatedAt:            timeOf(watch.GetCreatedAtMs()),
	}
	if target := watch.GetTarget(); target != nil {
		shown.TargetPrice, shown.TargetCurrency = amount(target.Decimal()), textOrNull(target.GetCurrency())
	}
	return shown
}

func watchStatus(watch *schemas.Watch, now time.Time) string {
	switch expiry := watch.GetExpiresAtMs(); {
	case expiry != 0 && expiry <= now.UnixMilli():
		return "expired"
	case watch.GetPaused():
		return "paused"
	default:
		return "active"
	}
}
