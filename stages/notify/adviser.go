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
	// advicePatience is the longest that messages wait for a route's history. The read goes on, for later ones.
	advicePatience = time.Second
	studyTimeout   = 10 * time.Second
	// studyLife is how long a route's model, or the failure to get it, is kept.
	studyLife  = time.Minute
	maxStudies = 256
	maxQueries = 4
)

// adviser adds buy-or-wait advice to fares. An alert goes without it rather than late.
type adviser struct {
	history *warehouse.DB
	log     *slog.Logger
	queries *semaphore.Weighted

	mu      sync.Mutex
	studies map[studyKey]*study
}

type studyKey struct {
	route    uint64
	currency string
}

// study is what is learnt of one route.
type study struct {
	began time.Time
	// done is closed once the fields below may be read. The model is nil after a failure.
	done  chan struct{}
	model *advice.Model
	fares map[uint64]advice.Series
}

func newAdviser(history *warehouse.DB, log *slog.Logger) *adviser {
	return &adviser{history: history, log: log, queries: semaphore.NewWeighted(maxQueries), studies: map[studyKey]*study{}}
}

// advise sets the advice of those alerts that are about a fare.
func (a *adviser) advise(ctx context.Context, alerts []*schemas.Alert, now time.Time) {
	waiting := map[*study][]*schemas.Alert{}
	for _, alert := range alerts {
		if a.history == nil || alert.GetOffer().GetFare() == nil {
			continue
		}
		if s := a.studyOf(ctx, alert.GetItem().GetFlight(), now); s != nil {
			waiting[s] = append(waiting[s], alert)
		}
	}
	for s, alerts := range waiting {
		if !s.await() {
			continue
		}
		for _, alert := range alerts {
			series := s.fares[alert.GetItem().GetId()]
			series.Departure = alert.GetItem().GetFlight().GetDays()[0]
			alert.Advice = s.model.Advise(series.With(advice.Point{Day: fare.DayOf(now), Minor: alert.GetOffer().GetPrice().GetMinor()}))
		}
	}
}

// studyOf begins a study if there is no fresh one. It gives nil if too many are under way.
func (a *adviser) studyOf(ctx context.Context, flight *schemas.Flight, now time.Time) *study {
	key := studyKey{flight.GetRoute().GetId(), flight.GetCurrency()}
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.studies[key]; s != nil && time.Since(s.began) < studyLife {
		return s
	}
	if len(a.studies) >= maxStudies {
		maps.DeleteFunc(a.studies, func(_ studyKey, s *study) bool { return s.isDone() })
	}
	if len(a.studies) >= maxStudies {
		return nil
	}
	s := &study{began: time.Now(), done: make(chan struct{})}
	a.studies[key] = s
	go func() {
		defer close(s.done)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), studyTimeout)
		defer cancel()
		if err := panics.Catch(func() error { return a.learn(ctx, s, flight, now) }); err != nil {
			a.log.WarnContext(ctx, "a route's history could not be read, so its messages have no advice", "route", fare.Name(flight.GetRoute()), "cause", err)
		}
	}()
	return s
}

func (a *adviser) learn(ctx context.Context, s *study, flight *schemas.Flight, now time.Time) error {
	if err := a.queries.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.queries.Release(1)
	stored, err := a.history.FareSeries(ctx, warehouse.RouteQuery{
		RouteID: flight.GetRoute().GetId(), Currency: flight.GetCurrency(), From: fare.Date(fare.DayOf(now) - advice.MemoryDays + 1),
	})
	if err != nil {
		return err
	}
	history := make([]advice.Series, len(stored))
	s.fares = make(map[uint64]advice.Series, len(stored))
	for i, past := range stored {
		history[i] = past.ForAdvice()
		s.fares[fare.Item(flight.GetRoute(), past.Days, flight.GetCurrency()).GetId()] = history[i]
	}
	s.model = advice.Learn(history)
	return nil
}

// await reports whether there is a model by the time that patience runs out.
func (s *study) await() bool {
	select {
	case <-s.done:
	case <-time.After(time.Until(s.began.Add(advicePatience))):
	}
	return s.isDone() && s.model != nil
}

func (s *study) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}
