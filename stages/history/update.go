package history

import (
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/rollup"
)

// offsetBits is the part of a row's version that the offset takes. The log's epoch lies above it.
const offsetBits = 48

// update is what one batch says about one item.
type update struct {
	id       uint64
	flight   *schemas.Flight
	labels   labels
	readings []rollup.Reading
	echoes   []echo
	version  uint64
	// stored is zero for an item that is new.
	stored item
}

// groupByItem gives an update for each item that the records name, with its readings normalized.
func groupByItem(records []pipeline.Record[*schemas.PriceEvent], epoch uint16) []*update {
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
			u = &update{id: item.GetId(), flight: item.GetFlight(), version: versionOf(epoch, lastOffsets[partition])}
			byID[u.id], updates = u, append(updates, u)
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
	reading := rollup.Reading{AtMs: price.GetObservedAtMs(), Offer: rollup.OfferOf(price.GetOffer()), Source: price.GetSource()}
	// A page whose price is in doubt may have been misread altogether, so its labels only fill blanks.
	var labelledAtMs int64
	switch price.GetVerdict() {
	case schemas.Verdict_VERDICT_ACCEPTED, schemas.Verdict_VERDICT_UNCONFIRMED, schemas.Verdict_VERDICT_STANDING, schemas.Verdict_VERDICT_LATE:
		u.readings, labelledAtMs = append(u.readings, reading), reading.AtMs
	case schemas.Verdict_VERDICT_GLITCH, schemas.Verdict_VERDICT_DISCARDED:
		reading.Retracted = true
		u.readings = append(u.readings, reading)
		if e, ok := echoOf(price); ok {
			u.echoes = append(u.echoes, e)
		}
	}
	u.labels = u.labels.merge(labelsOf(price.GetItem(), labelledAtMs))
}

func (u *update) addImport(history *schemas.History) {
	var newestMs int64
	for _, reading := range history.GetReadings() {
		newestMs = max(newestMs, reading.GetObservedAtMs())
		u.readings = append(u.readings, rollup.Reading{
			AtMs: reading.GetObservedAtMs(), Offer: rollup.OfferOf(reading.GetOffer()), Source: schemas.Source_SOURCE_IMPORT,
		})
	}
	u.labels = u.labels.merge(labelsOf(history.GetItem(), newestMs))
}

func (u *update) continuesHistory() bool { return u.stored.head.Continues(u.readings) }
