package sim

import "github.com/pricetide/pricetide/schemas"

// record is what a tracker could be seen to do. It is all that the scorer gets.
type record struct {
	// readings are by product, in order of time.
	readings [][]readingRun
	// alerts are in order of time for each watch.
	alerts []sentAlert
	// accepted is by product, in order of time. It is nil for a tracker that accepts all that it reads.
	accepted [][]acceptedPrice
	// messages holds the times at which each user was sent anything.
	messages [][]moment
	pauses   map[*shop][]span
	// quietFetches counts the requests of the first week, and saleFetches those of the second.
	quietFetches, saleFetches int
	// peakRate is the most requests to one shop within a second.
	peakRate int
}

// readingRun is a run of checks that all got the same page.
type readingRun struct {
	first, last moment
	page
}

// sentAlert is an alert of a price drop, in a message that was sent.
type sentAlert struct {
	watch, product int
	readAt, sentAt moment
	price          int64
	mayBeError     bool
}

// acceptedPrice is a price in stock that the tracker took to be real, and when it did.
type acceptedPrice struct {
	at    moment
	price int64
}

func newRecord(w *world) *record {
	return &record{
		readings: make([][]readingRun, len(w.products)),
		messages: make([][]moment, len(w.zones)),
		pauses:   map[*shop][]span{},
	}
}

// addReading notes a check, and reports whether it got the same page as the check before.
func (r *record) addReading(product int, at moment, shown page) (isSame bool) {
	readings := r.readings[product]
	if n := len(readings); n > 0 && readings[n-1].page == shown {
		readings[n-1].last = at
		return true
	}
	r.readings[product] = append(readings, readingRun{first: at, last: at, page: shown})
	return false
}

// addVerdict notes the price in stock that a verdict leaves a product with, if it accepts a price or takes one back.
func (r *record) addVerdict(product int, at moment, price *schemas.Price) {
	accepted := r.accepted[product]
	count := len(accepted)
	minor := price.GetOffer().GetPrice().GetMinor()
	switch verdict := price.GetVerdict(); {
	case verdict == schemas.Verdict_VERDICT_ACCEPTED && price.GetOffer().Buyable():
		r.accepted[product] = append(accepted, acceptedPrice{at: at, price: minor})
	case verdict == schemas.Verdict_VERDICT_DISCARDED && count > 1 && accepted[count-1].price == minor:
		r.accepted[product] = append(accepted, acceptedPrice{at: at, price: accepted[count-2].price})
	}
}

// addStoreAction notes that the guard has paused a shop or resumed it.
func (r *record) addStoreAction(s *shop, at moment, action schemas.StoreAction) {
	pauses := r.pauses[s]
	switch action {
	case schemas.StoreAction_STORE_ACTION_PAUSE:
		r.pauses[s] = append(pauses, span{at, never})
	case schemas.StoreAction_STORE_ACTION_RESUME:
		pauses[len(pauses)-1].to = at
	default:
	}
}

// addMessage notes a message to a user, and those of its alerts that are of a price drop.
func (r *record) addMessage(user int, at moment, alerts []*schemas.Alert) {
	r.messages[user] = append(r.messages[user], at)
	for _, alert := range alerts {
		if alert.GetKind() != schemas.AlertKind_ALERT_KIND_PRICE_DROP {
			continue
		}
		r.alerts = append(r.alerts, sentAlert{
			watch:      int(alert.GetWatchId()),
			product:    int(alert.GetItem().GetId()),
			readAt:     momentOf(alert.GetObservedAtMs()),
			sentAt:     at,
			price:      alert.GetOffer().GetPrice().GetMinor(),
			mayBeError: alert.GetMayBeError(),
		})
	}
}

// pageReadBy gives the last page that was read of a product by a time. There must be one.
func (r *record) pageReadBy(product int, at moment) page {
	readings := r.readings[product]
	next := firstWhere(readings, func(run readingRun) bool { return run.first > at })
	return readings[next-1].page
}

// sourceOf gives the page that an alert came from.
func (r *record) sourceOf(alert sentAlert) page { return r.pageReadBy(alert.product, alert.readAt) }
