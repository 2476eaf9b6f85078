package provider

import (
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
)

// Pool is the providers that are turned on, in order of trust.
type Pool struct {
	redis    redis.UniversalClient
	notifier Notifier
	config   config.Flights
	client   *http.Client
	accounts []*account
}

// New returns the providers that cfg turns on. Redis holds the state that all processes share.
// The notifier is handed the problems that only an admin can fix.
func New(client redis.UniversalClient, cfg config.Flights, notifier Notifier) *Pool {
	return &Pool{
		redis:    client,
		notifier: notifier,
		config:   cfg,
		client:   newClient(cfg),
		accounts: enabledAccounts(cfg),
	}
}

func newClient(cfg config.Flights) *http.Client {
	return &http.Client{
		Timeout: cfg.Timeout,
		// A redirect would carry the key to another address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// enabledAccounts returns the providers that have a key, in order of trust.
func enabledAccounts(cfg config.Flights) []*account {
	var enabled []*account
	for _, name := range cfg.Order {
		newAccount, known := providers[name]
		if !known {
			continue
		}
		if a := newAccount(cfg); len(a.keys) > 0 {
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
	// Cost is what a search costs at the most trusted provider that serves the route.
	Cost float64
}

// Terms describes how a route can be searched. It sends no request.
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

// Budget returns what is left today for a priority, after the spending of all processes.
func (p *Pool) Budget(ctx context.Context, priority Priority) (Budget, error) {
	now := time.Now()
	if p.config.DailyCap == 0 {
		return Budget{Left: math.Inf(1), RenewsAt: tomorrow(now)}, nil
	}
	spent, err := spentOn(ctx, p.redis, now)
	limit := p.config.DailyCap * priority.share()
	return Budget{Left: max(limit-spent, 0), RenewsAt: tomorrow(now)}, err
}

// serving returns the providers that can answer a query, in order of trust.
func (p *Pool) serving(query Query) []*account {
	return slices.DeleteFunc(slices.Clone(p.accounts), func(a *account) bool { return !a.Serves(query) })
}

func isLive(a *account) bool { return a.live }

func hasCalendar(a *account) bool {
	_, has := a.service.(calendar)
	return has
}

// tomorrow returns the start of the next UTC day.
func tomorrow(now time.Time) time.Time { return now.Truncate(24 * time.Hour).Add(24 * time.Hour) }
