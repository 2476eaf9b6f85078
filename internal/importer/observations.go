package importer

import (
	"context"

	"github.com/pricetide/pricetide/internal/importer/rows"
	"github.com/pricetide/pricetide/schemas"
)

// Each visits the observations as they would be published, by item and time. The visitor may keep them.
func (im *Import) Each(ctx context.Context, visit func(*schemas.Observation) error) error {
	return im.eachObservation(ctx, func(observation *schemas.Observation, _ int) error { return visit(observation) })
}

// eachObservation visits the good rows as observations, each with the number of rows that it was made from.
// The rows of one fare at one instant are the offers of one search, and are merged into one observation.
func (im *Import) eachObservation(ctx context.Context, visit func(o *schemas.Observation, rowCount int) error) error {
	var (
		current *schemas.Observation
		offers  []*schemas.Offer
	)
	flush := func() error {
		if current == nil {
			return nil
		}
		if len(offers) > 1 {
			current.Offer = rows.Cheapest(offers)
		}
		return visit(current, len(offers))
	}
	err := im.eachGoodRow(ctx, func(r row) error {
		if !isSameSearch(r.Observation, current) {
			if err := flush(); err != nil {
				return err
			}
			current = r.Observation
			offers = offers[:0]
		}
		offers = append(offers, r.GetOffer())
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// isSameSearch reports whether two observations are of one fare at one instant.
func isSameSearch(a, b *schemas.Observation) bool {
	isFare := a.GetOffer().GetFare() != nil
	return isFare && a.GetItem().GetId() == b.GetItem().GetId() && a.GetObservedAtMs() == b.GetObservedAtMs()
}
