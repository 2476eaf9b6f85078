package notify

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pricetide/pricetide/internal/base/panics"
	"github.com/pricetide/pricetide/internal/flights/advice"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxAdviceWait is the longest that messages wait for a route's model. Its query goes on, for later messages.
	maxAdviceWait = time.Second
	queryTimeout  = 10 * time.Second
	maxQueries    = 4
	// modelLife is how long a route's model, or the failure to get it, is kept.
	modelLife = time.Minute
	maxModels = 256
)

// adviser adds buy-or-wait advice to the alerts of fares. An alert goes without advice rather than late.
type adviser struct {
	// history is nil if there is no ClickHouse.
	history *warehouse.DB
	log     *slog.Logger
	queries *semaphore.Weighted

	mu     sync.Mutex
	models map[modelKey]*routeModel
}

type modelKey struct {
	route    uint64
	currency string
}

// routeModel is what is learnt from the past fares of one route. It is filled in the background.
type routeModel struct {
	began time.Time
	// done is closed once the fields below may be read.
	done chan struct{}
	// learnt is nil if the history could not be read.
	learnt *advice.Model
	// fares holds each fare's past prices, by item id.
	fares map[uint64]advice.Series
}

func newAdviser(history *warehouse.DB, log *slog.Logger) *adviser {
	return &adviser{
		history: history,
		log:     log,
		queries: semaphore.NewWeighted(maxQueries),
		models:  map[modelKey]*routeModel{},
	}
}

// advise sets the advice of those alerts that are about a fare.
func (a *adviser) advise(ctx context.Context, alerts []*schemas.Alert, now time.Time) {
	byModel := map[*routeModel][]*schemas.Alert{}
	for _, alert := range alerts {
		if a.history == nil || alert.GetOffer().GetFare() == nil {
			continue
		}
		if model := a.modelFor(ctx, alert.GetItem().GetFlight(), now); model != nil {
			byModel[model] = append(byModel[model], alert)
		}
	}
	for model, alerts := range byModel {
		if !model.await() {
			continue
		}
		for _, alert := range alerts {
			series := model.fares[alert.GetItem().GetId()]
			series.Departure = alert.GetItem().GetFlight().GetDays()[0]
			today := advice.Point{Day: fare.DayOf(now), Minor: alert.GetOffer().GetPrice().GetMinor()}
			alert.Advice = model.learnt.Advise(series.With(today))
		}
	}
}

// modelFor gives the model of a flight's route, and begins to learn it if there is no recent one.
// It gives nil if too many models are being learnt.
func (a *adviser) modelFor(ctx context.Context, flight *schemas.Flight, now time.Time) *routeModel {
	key := modelKey{route: flight.GetRoute().GetId(), currency: flight.GetCurrency()}
	a.mu.Lock()
	defer a.mu.Unlock()
	if model := a.models[key]; model != nil && time.Since(model.began) < modelLife {
		return model
	}
	if len(a.models) >= maxModels {
		maps.DeleteFunc(a.models, func(_ modelKey, model *routeModel) bool { return model.isDone() })
	}
	if len(a.models) >= maxModels {
		return nil
	}
	model := &routeModel{began: time.Now(), done: make(chan struct{})}
	a.models[key] = model
	go func() {
		defer close(model.done)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
		defer cancel()
		if err := panics.Catch(func() error { return a.learn(ctx, model, flight, now) }); err != nil {
			a.log.WarnContext(ctx, "a route's history could not be read, so its messages have no advice",
				"route", fare.Name(flight.GetRoute()), "cause", err)
		}
	}()
	return model
}

// learn fills a model from the route's history in ClickHouse.
func (a *adviser) learn(ctx context.Context, model *routeModel, flight *schemas.Flight, now time.Time) error {
	if err := a.queries.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.queries.Release(1)
	stored, err := a.history.FareSeries(ctx, warehouse.RouteQuery{
		RouteID:  flight.GetRoute().GetId(),
		Currency: flight.GetCurrency(),
		From:     fare.Date(fare.DayOf(now) - advice.MemoryDays + 1),
	})
	if err != nil {
		return err
	}
	history := make([]advice.Series, len(stored))
	model.fares = make(map[uint64]advice.Series, len(stored))
	for i, past := range stored {
		history[i] = past.ForAdvice()
		model.fares[fare.Item(flight.GetRoute(), past.Days, flight.GetCurrency()).GetId()] = history[i]
	}
	model.learnt = advice.Learn(history)
	return nil
}

// await reports whether the model has been learnt. It waits until at most maxAdviceWait after the learning began.
func (m *routeModel) await() bool {
	select {
	case <-m.done:
	case <-time.After(time.Until(m.began.Add(maxAdviceWait))):
	}
	return m.isDone() && m.learnt != nil
}

func (m *routeModel) isDone() bool {
	select {
	case <-m.done:
		return true
	default:
		return false
	}
}
