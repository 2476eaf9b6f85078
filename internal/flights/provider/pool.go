package provider

import (
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// Pool is the providers that are set up, in order of trust.
type Pool struct {
	pipeline *pipeline.Pipeline
	config   config.Flights
	client   *http.Client
	accounts []*account
}

// account is a provider with the operator's terms for it.
type account struct {
	service

	name string
	// live is false for one that serves other people's past searches.
	live       bool
	keys       []config.Secret
	rate, cost float64
}

func accountsOf(cfg config.Flights) map[string]account {
	serp, aviasales, airlines := cfg.SerpAPI, cfg.Travelpayouts, cfg.Duffel
	return map[string]account{
		"serpapi": {service: serpAPI{base: serp.URL}, live: true, keys: serp.Keys, rate: serp.Rate, cost: serp.Cost},
		"travelpayouts": {
			service: travelpayouts{base: aviasales.URL, market: aviasales.Market, staleAfter: cfg.StaleAfter},
			keys:    aviasales.Keys, rate: aviasales.Rate,
		},
		"duffel": {service: duffel{base: airlines.URL, timeout: cfg.Timeout}, live: true, keys: airlines.Keys, rate: airlines.Rate, cost: airlines.Cost},
	}
}

// New gives the providers that cfg turns on. The pipeline holds their shared state, and carries notices to admins.
func New(p *pipeline.Pipeline, cfg config.Flights) *Pool {
	return &Pool{pipeline: p, config: cfg, client: newClient(cfg), accounts: enabledAccounts(cfg)}
}

func newClient(cfg config.Flights) *http.Client {
	return &http.Client{
		Timeout: cfg.Timeout,
		// A redirect would carry the key to another address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// enabledAccounts gives the providers that have a key, in order of trust.
func enabledAccounts(cfg config.Flights) []*account {
	var enabled []*account
	known := accountsOf(cfg)
	for _, name := range cfg.Order {
		if a := known[name]; len(a.keys) > 0 {
			a.name = name
			enabled = append(enabled, &a)
		}
	}
	return enabled
}

// Terms is what a planner needs to know about searching a route.
type Terms struct {
	// Served is false if no provider can price the route.
	Served bool
	// Calendar means that Month can price it, for free.
	Calendar bool
	// Cost is that of a search at the most trusted provider that serves it.
	Cost float64
}

// Terms asks nobody.
func (p *Pool) Terms(route *schemas.Route) Terms {
	serving := p.serving(Query{Route: route})
	if len(serving) == 0 {
		return Terms{}
	}
	return Terms{Served: true, Calendar: slices.ContainsFunc(serving, hasCalendar), Cost: serving[0].cost}
}

// Budget is what searches of one priority may still cost today. Left is infinite without a cap.
type Budget struct {
	Left     float64
	RenewsAt time.Time
}

// Budget reads what all processes have spent.
func (p *Pool) Budget(ctx context.Context, priority Priority) (Budget, error) {
	now := time.Now()
	if p.config.DailyCap == 0 {
		return Budget{Left: math.Inf(1), RenewsAt: tomorrow(now)}, nil
	}
	spent, err := spentOn(ctx, p.pipeline.Redis(), now)
	limit := p.config.DailyCap * priority.share()
	return Budget{Left: max(limit-spent, 0), RenewsAt: tomorrow(now)}, err
}

func (p *Pool) serving(query Query) []*account {
	return slices.DeleteFunc(slices.Clone(p.accounts), func(a *account) bool { return !a.Serves(query) })
}

func isLive(a *account) bool { return a.live }

func hasCalendar(a *account) bool {
	_, has := a.service.(calendar)
	return has
}

func tomorrow(now time.Time) time.Time { return now.Truncate(24 * time.Hour).Add(24 * time.Hour) }
