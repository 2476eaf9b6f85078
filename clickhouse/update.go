package clickhouse

import (
	"github.com/pricetide/pricetide/clickhouse/internal/rollup"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// update is what one batch says about one item.
type update struct {
	id       uint64
	flight   *schemas.Flight
	labels   labels
	readings []rollup.Reading
	repeats  []dailyRepeats
	version  uint64
	// stored is zero for an item that is new.
	stored item
}

// groupByItem gives an update for each item that the records name, with its readings normalized.
func groupByItem(records []pipeline.Record[*schemas.PriceEvent], epoch Epoch) []*update {
	// Items share the last offset of their partition, since equal versions take no room on disk.
	lastOffsets := map[int32]int64{}
	for _, record := range records {
		lastOffsets[record.Partition] = record.Offset
	}
	var updates []*update
	byID := map[uint64]*update{}
	updateOf := func(item *schemas.Item, partition int32) *update {
		u := byID[item.GetId()]
		if u == nil {
			u = &update{id: item.GetId(), flight: item.GetFlight(), version: epoch.version(lastOffsets[partition])}
			byID[u.id] = u
			updates = append(updates, u)
		}
		return u
	}
	for _, record := range records {
		switch event := record.Event.GetEvent().(type) {
		case *schemas.PriceEvent_Price:
			updateOf(event.Price.GetItem(), record.Partition).addPrice(event.Price)
		case *schemas.PriceEvent_History:
			updateOf(event.History.GetItem(), record.Partition).addImport(event.History)
		}
	}
	for _, u := range updates {
		u.readings = rollup.Normalize(u.readings)
	}
	return updates
}

func (u *update) addPrice(price *schemas.Price) {
	reading := rollup.Reading{
		AtMs:   price.GetObservedAtMs(),
		Offer:  rollup.OfferOf(price.GetOffer()),
		Source: price.GetSource(),
	}
	// A page whose price is in doubt may have been misread altogether, so its labels only fill blanks.
	var labelledAtMs int64
	switch price.GetVerdict() {
	case schemas.Verdict_VERDICT_ACCEPTED, schemas.Verdict_VERDICT_UNCONFIRMED,
		schemas.Verdict_VERDICT_STANDING, schemas.Verdict_VERDICT_LATE:
		u.readings = append(u.readings, reading)
		labelledAtMs = reading.AtMs
	case schemas.Verdict_VERDICT_GLITCH, schemas.Verdict_VERDICT_DISCARDED:
		reading.Retracted = true
		u.readings = append(u.readings, reading)
		if repeats, ok := repeatsOf(price); ok {
			u.repeats = append(u.repeats, repeats)
		}
	}
	u.labels = u.labels.merge(labelsOf(price.GetItem(), labelledAtMs))
}

func (u *update) addImport(history *schemas.History) {
	var newestMs int64
	for _, reading := range history.GetReadings() {
		newestMs = max(newestMs, reading.GetObservedAtMs())
		u.readings = append(u.readings, rollup.Reading{
			AtMs:   reading.GetObservedAtMs(),
			Offer:  rollup.OfferOf(reading.GetOffer()),
			Source: schemas.Source_SOURCE_IMPORT,
		})
	}
	u.labels = u.labels.merge(labelsOf(history.GetItem(), newestMs))
}

func (u *update) continuesHistory() bool { return u.stored.head.Continues(u.readings) }
