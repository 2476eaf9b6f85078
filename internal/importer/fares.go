package importer

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/importer/rows"
	"github.com/pricetide/pricetide/schemas"
)

var travelDates = [...]rows.Column{rows.DepartureDate, rows.ReturnDate}

// normalizeTravelDates keeps the day as written, whatever time and zone follow it: it is the airport's.
func (d *dialect) normalizeTravelDates(r *record) *rows.FieldError {
	for _, column := range travelDates {
		text := r.fields[column]
		if day, plain := leadingDate(text); plain || text == "" {
			r.fields[column] = day
			continue
		}
		date, problem := d.settledDate(column, text)
		if problem != nil {
			return problem
		}
		r.fields[column] = date.in(time.UTC).Format(time.DateOnly)
	}
	return nil
}

// leadingDate finds a 2027-06-01 that stands alone or before a time.
func leadingDate(text string) (day string, ok bool) {
	end := min(len(text), len(time.DateOnly))
	_, err := time.Parse(time.DateOnly, text[:end])
	return text[:end], err == nil && (end == len(text) || text[end] == 'T')
}

// Each visits the observations as they would be published, by item and time. They are visit's to keep.
func (im *Import) Each(ctx context.Context, visit func(*schemas.Observation) error) error {
	return im.eachObservation(ctx, func(observation *schemas.Observation, _ int) error { return visit(observation) })
}

// eachObservation makes one of the rows of a fare at one instant, and says of how many rows each was made.
func (im *Import) eachObservation(ctx context.Context, visit func(observation *schemas.Observation, rowCount int) error) error {
	var (
		open   *schemas.Observation
		offers []*schemas.Offer
	)
	flush := func() error {
		if open == nil {
			return nil
		}
		if len(offers) > 1 {
			open.Offer = rows.Cheapest(offers)
		}
		return visit(open, len(offers))
	}
	err := im.eachGoodRow(ctx, func(r row) error {
		isOption := r.GetOffer().GetFare() != nil && r.GetItem().GetId() == open.GetItem().GetId() && r.GetObservedAtMs() == open.GetObservedAtMs()
		if !isOption {
			if err := flush(); err != nil {
				return err
			}
			open, offers = r.Observation, offers[:0]
		}
		offers = append(offers, r.GetOffer())
		return nil
	}, nil)
	if err != nil {
		return err
	}
	return flush()
}
