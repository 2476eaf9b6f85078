package provider

import (
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// Search asks the providers in order of trust until one answers. It waits a moment at most for a rate limit.
// An error is that of Redis, the broker or ctx; a provider's failure is an Outcome.
func (p *Pool) Search(ctx context.Context, query Query) (Result, error) {
	item := fare.Item(query.Route, query.Days, query.Currency)
	key := fareKey("reply", item)
	if query.Priority != Confirming {
		switch kept, found, err := p.recall(ctx, key); {
		case err != nil:
			return Result{}, err
		case found && len(kept) == 0:
			return Result{Outcome: NotCached, Item: item}, nil
		case found:
			return kept[0], nil
		}
	}
	result, err := p.consult(ctx, item, query)
	switch result.Outcome {
	case Priced, NoFares:
		err = p.keep(ctx, key, result)
	case NotCached:
		err = p.keep(ctx, key)
	}
	return result, err
}

// consult goes down the order of trust. If nobody answers, the result is the obstacle that may pass soonest.
func (p *Pool) consult(ctx context.Context, item *schemas.Item, query Query) (Result, error) {
	accounts := p.serving(query)
	hasLive, rivals := slices.ContainsFunc(accounts, isLive), len(accounts) > 1
	if query.Priority == Confirming && hasLive {
		accounts = slices.DeleteFunc(accounts, func(a *account) bool { return !a.live })
	}
	memos, err := p.memos(ctx, item)
	if err != nil {
		return Result{}, err
	}
	m, unanswered := memos[0], Result{Outcome: NotCached, Item: item}
	cacheAnswered := false
	for _, a := range m.order(accounts, time.Now()) {
		got, err := p.ask(ctx, a, a.Search, query)
		if err != nil {
			return Result{}, err
		}
		result := resultOf(a, item, got, hasLive)
		switch {
		case got.paced && (a.name == m.Holder || !a.live):
			return result, nil // A short wait beats another provider's price, or paying for what is free.
		case got.outcome != 0:
			if unanswered.Outcome == NotCached || result.RetryAt.Before(unanswered.RetryAt) {
				unanswered = result
			}
			continue
		case result.Outcome == NotCached:
			cacheAnswered = true
			continue
		case !rivals:
			return result, nil
		case a.live:
			m.noteLive(a.name, result)
		case !m.admitCached(result, p.config.StaleAfter):
			return afterCache(unanswered), nil
		}
		if err := p.remember(ctx, p.pipeline.Redis(), item, m); err != nil {
			return Result{}, err
		}
		return result, nil
	}
	if cacheAnswered {
		return afterCache(unanswered), nil
	}
	return unanswered, nil
}

// afterCache keeps a long wait for a live provider from holding up the dates that a working cache does know.
func afterCache(obstacle Result) Result {
	if obstacle.Outcome == OverCap || obstacle.Outcome == Busy && time.Until(obstacle.RetryAt) > time.Minute {
		return Result{Outcome: NotCached, Item: obstacle.Item}
	}
	return obstacle
}

func resultOf(a *account, item *schemas.Item, got answer, hasLive bool) Result {
	result := Result{
		Outcome: got.outcome, Item: item, ObservedAt: got.at.Truncate(time.Millisecond),
		Source: schemas.Source_SOURCE_SEARCH, Cause: got.cause, RetryAt: got.retryAt,
	}
	if !a.live && hasLive {
		result.Source = schemas.Source_SOURCE_CACHED_SEARCH
	}
	switch {
	case got.outcome != 0:
	case len(got.quotes) > 0:
		result.Outcome, result.Offer = Priced, offerOf(a.name, got.quotes, got.at)
	case a.live:
		result.Outcome = NoFares
	default:
		result.Outcome = NotCached
	}
	return result
}
