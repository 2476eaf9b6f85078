// Package stores is the operator's side of the guard: how each store is doing,
// and the orders that pause and resume one. It sends the stores nothing.
package stores

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/latest"
	"github.com/pricetide/pricetide/internal/link"
	"github.com/pricetide/pricetide/internal/polite"
	"github.com/pricetide/pricetide/internal/provider"
	"github.com/pricetide/pricetide/internal/rules/polling"
	"github.com/pricetide/pricetide/internal/schedule"
	"github.com/pricetide/pricetide/pipeline"
)

// ErrUnknown reports a store that has no watched page and has had no live reading.
var ErrUnknown = errors.New("there is no store")

// Directory knows every store that is polled or was ever read, and the fare providers in use.
type Directory struct {
	pipeline *pipeline.Pipeline
	schedule *schedule.Schedule
	polite   *polite.Client
	rate     float64
}

// New gives a pipeline's stores. Rate is the configured requests a second to each.
func New(p *pipeline.Pipeline, rate float64) *Directory {
	return &Directory{
		pipeline: p, rate: rate,
		schedule: schedule.New(p.Redis(), polling.Rules{}),
		polite:   polite.New(polite.Options{Redis: p.Redis()}),
	}
}

// List describes, in order of name, up to limit stores whose names come after the one given.
func (d *Directory) List(ctx context.Context, after string, limit int) ([]Store, error) {
	queues, providers, err := d.known(ctx)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(queues)), func(name string) bool { return name <= after })
	return d.describe(ctx, names[:min(len(names), limit)], queues, providers)
}

// Get describes one store. Its name may differ in letter case, or be a link to one of its pages.
func (d *Directory) Get(ctx context.Context, name string) (Store, error) {
	queues, providers, err := d.known(ctx)
	if err != nil {
		return Store{}, err
	}
	known, found := resolve(name, queues)
	if !found {
		return Store{}, fmt.Errorf("%w %.100q", ErrUnknown, name)
	}
	described, err := d.describe(ctx, []string{known}, queues, providers)
	if err != nil {
		return Store{}, err
	}
	return described[0], nil
}

// known gives a queue for every name, and the fare providers among them. A shop keeps its name if a provider has the same.
func (d *Directory) known(ctx context.Context) (map[string]schedule.Store, map[string]provider.Status, error) {
	queues, err := d.queues(ctx)
	if err != nil {
		return nil, nil, err
	}
	providers, err := provider.Statuses(ctx, d.pipeline.Redis())
	for name := range providers {
		if _, taken := queues[name]; taken {
			delete(providers, name)
		} else {
			queues[name] = schedule.Store{Name: name}
		}
	}
	return queues, providers, err
}

// queues gives every store's queue by name. That of a store that is not polled is empty.
func (d *Directory) queues(ctx context.Context) (map[string]schedule.Store, error) {
	guarded, err := latest.StoreNames(ctx, d.pipeline)
	if err != nil {
		return nil, err
	}
	polled, err := d.schedule.Stores(ctx)
	if err != nil {
		return nil, err
	}
	queues := make(map[string]schedule.Store, len(guarded))
	for _, name := range guarded {
		queues[name] = schedule.Store{Name: name}
	}
	for _, queue := range polled {
		queues[queue.Name] = queue
	}
	return queues, nil
}

func (d *Directory) describe(ctx context.Context, names []string, queues map[string]schedule.Store, providers map[string]provider.Status) ([]Store, error) {
	healths, err := latest.ReadHealths(ctx, d.pipeline, names)
	if err != nil {
		return nil, err
	}
	requests, err := d.polite.States(ctx, names...)
	if err != nil {
		return nil, err
	}
	described := make([]Store, len(names))
	for i, name := range names {
		if status, isProvider := providers[name]; isProvider {
			described[i] = newProvider(name, status)
		} else {
			described[i] = newStore(queues[name], healths[name], requests[i], d.rate)
		}
	}
	return described, nil
}

// resolve never guesses between two stores: an order must reach the one that was meant.
func resolve(given string, queues map[string]schedule.Store) (name string, found bool) {
	if _, exact := queues[given]; exact {
		return given, true
	}
	host := given
	if page, err := link.Parse(given); err == nil {
		host = page.Store
	}
	matches := 0
	for known := range queues {
		if strings.EqualFold(known, given) || known == host {
			name = known
			matches++
		}
	}
	return name, matches == 1
}
