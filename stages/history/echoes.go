package history

import (
	"context"
	"slices"

	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
	"github.com/pricetide/pricetide/stages/internal/rules/rollup"
)

// echo is where a retracted price may have been recorded again, as the standing price of a new day.
type echo struct {
	period
	price int64
}

// echoOf gives the echo of a price that was accepted on one day and taken back by a pause on a later one.
func echoOf(price *schemas.Price) (e echo, ok bool) {
	// The guard quarantines a copy a millisecond later, which may yet be accepted.
	nextDayMs := ((price.GetObservedAtMs()+1)/rollup.MsPerDay + 1) * rollup.MsPerDay
	e = echo{period{fromMs: nextDayMs, toMs: price.GetDecidedAtMs()}, price.GetOffer().GetPrice().TenThousandths()}
	return e, price.GetReason() == guard.ReasonStorePaused && e.fromMs <= e.toMs
}

func (e echo) covers(r rollup.Reading) bool {
	return r.Price == e.price && r.AtMs >= e.fromMs && r.AtMs <= e.toMs && !r.Key().Imported
}

// retractEchoes adds a retraction for each echo, whether it is stored or in the batch.
func (db database) retractEchoes(ctx context.Context, updates []*update) error {
	updates = slices.DeleteFunc(slices.Clone(updates), func(u *update) bool { return len(u.echoes) == 0 })
	retract := func(u *update, reading rollup.Reading) {
		if slices.ContainsFunc(u.echoes, func(e echo) bool { return e.covers(reading) }) {
			reading.Retracted = true
			u.readings = append(u.readings, reading)
		}
	}
	err := db.eachReading(ctx, updates, allTime, func(u *update, row rollup.Row, _ uint64) { retract(u, row.Reading) })
	if err != nil {
		return err
	}
	for _, u := range updates {
		for _, reading := range u.readings {
			retract(u, reading)
		}
		u.readings = rollup.Normalize(u.readings)
	}
	return nil
}
