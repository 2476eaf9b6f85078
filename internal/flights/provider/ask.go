package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/config"
)

// patience is the longest that a search waits for its turn.
const patience = 2 * time.Second

// answer is what came of asking one provider. Without an outcome it has quotes, which may be none.
type answer struct {
	outcome     Outcome
	quotes      []quote
	at, retryAt time.Time
	cause       string
	// paced means that the provider works, and only its rate limit is in the way.
	paced bool
}

type method func(context.Context, *call, Query) ([]quote, error)

// ask puts a query to one provider, moving on to its next key when one is refused.
func (p *Pool) ask(ctx context.Context, a *account, search method, query Query) (answer, error) {
	var last answer
	for keys := slices.Clone(a.keys); len(keys) > 0; {
		chargedAt := time.Now()
		t, err := p.take(ctx, a, claim{keys: keys, patience: patience, cost: a.cost, priority: query.Priority})
		switch {
		case err != nil:
			return answer{}, err
		case t.grant == overCap:
			return answer{outcome: OverCap, retryAt: tomorrow(chargedAt), cause: "today's spending cap is reached"}, nil
		case t.grant != granted:
			return answer{outcome: Busy, retryAt: time.Now().Add(t.wait), paced: t.grant == paced, cause: a.name + " cannot be asked yet"}, nil
		}

		at, c := time.Now(), p.newCall(a, t.key)
		quotes, err := search(ctx, c, query)
		if ctx.Err() != nil {
			return answer{}, ctx.Err()
		}
		if err == nil {
			return answer{quotes: quotes, at: at}, p.forgive(ctx, a, t.key, at)
		}
		problem, isProviders := errors.AsType[*requestError](err)
		if !isProviders {
			return answer{}, err
		}
		problem.text = c.redact(problem.text)
		if problem.status != 0 && c.requests == 1 {
			if err := p.refund(ctx, a, chargedAt); err != nil {
				return answer{}, err
			}
		}
		if last, err = p.fail(ctx, a, t.key, problem); err != nil || problem.trouble == badQuery || problem.trouble == down {
			return last, err
		}
		keys = slices.DeleteFunc(keys, func(key config.Secret) bool { return key == t.key })
	}
	return last, nil
}

// fail records a failed request, and tells admins if only they can put it right.
func (p *Pool) fail(ctx context.Context, a *account, key config.Secret, problem *requestError) (failure answer, err error) {
	failure = answer{outcome: Failed, at: time.Now(), cause: fmt.Sprintf("%s: %s", a.name, problem.text)}
	if problem.trouble == badQuery {
		return failure, nil
	}
	if problem.trouble == throttled {
		failure.outcome = Busy
	}
	if problem.trouble.needsOperator() {
		problem.text = a.advise(key, problem)
		failure.cause = a.name + " refuses this server's searches"
		if err := p.announce(ctx, a, key, problem); err != nil {
			return answer{}, err
		}
	}
	failure.retryAt, err = p.penalize(ctx, a, key, problem)
	return failure, err
}

func (p *Pool) newCall(a *account, key config.Secret) *call {
	return &call{client: p.client, key: key, pace: func(ctx context.Context) error {
		t, err := p.take(ctx, a, claim{keys: []config.Secret{key}, patience: p.config.Timeout})
		if err == nil && t.grant != granted {
			return &requestError{text: "its rate limit leaves no room to read the rest of the reply"}
		}
		return err
	}}
}
