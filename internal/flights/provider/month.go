package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// Month gives, for free, the priced fares that a provider has cached for the months that the query's days are in,
// cheapest first. It gives none if that provider cannot answer now; Search says why.
func (p *Pool) Month(ctx context.Context, query Query) ([]Result, error) {
	accounts := p.serving(query)
	at := slices.IndexFunc(accounts, hasCalendar)
	if at < 0 {
		return nil, nil
	}
	hasLive := slices.ContainsFunc(accounts, isLive)
	results, err := p.month(ctx, accounts[at], query, hasLive)
	if err != nil || len(results) == 0 || !hasLive {
		return results, err
	}
	return p.admit(ctx, results)
}

func (p *Pool) month(ctx context.Context, a *account, query Query, hasLive bool) ([]Result, error) {
	firsts := make([]fare.Day, len(query.Days))
	for i, day := range query.Days {
		firsts[i] = day - fare.Day(fare.Date(day).Day()-1)
	}
	key := fareKey("month", fare.Item(query.Route, firsts, query.Currency))
	if kept, found, err := p.recall(ctx, key); err != nil || found {
		return kept, err
	}
	got, err := p.ask(ctx, a, a.service.(calendar).Month, query)
	if err != nil || got.outcome != 0 {
		return nil, err
	}
	slices.SortFunc(got.quotes, func(x, y quote) int { return slices.Compare(x.days, y.days) })
	var results []Result
	for rest := got.quotes; len(rest) > 0; {
		n := 1
		for n < len(rest) && slices.Equal(rest[n].days, rest[0].days) {
			n++
		}
		results = append(results, resultOf(a, fare.Item(query.Route, rest[0].days, query.Currency), answer{quotes: rest[:n], at: got.at}, hasLive))
		rest = rest[n:]
	}
	slices.SortStableFunc(results, func(x, y Result) int {
		return cmp.Compare(x.Offer.GetPrice().GetMinor(), y.Offer.GetPrice().GetMinor())
	})
	return results, p.keep(ctx, key, results...)
}

// admit leaves out the cached prices that a live one outranks.
func (p *Pool) admit(ctx context.Context, results []Result) ([]Result, error) {
	items := make([]*schemas.Item, len(results))
	for i, result := range results {
		items[i] = result.Item
	}
	memos, err := p.memos(ctx, items...)
	if err != nil {
		return nil, err
	}
	var admitted []Result
	batch := p.pipeline.Redis().Pipeline()
	for i, result := range results {
		if !memos[i].admitCached(result, p.config.StaleAfter) {
			continue
		}
		if err := p.remember(ctx, batch, result.Item, memos[i]); err != nil {
			return nil, err
		}
		admitted = append(admitted, result)
	}
	_, err = batch.Exec(ctx)
	return admitted, err
}
