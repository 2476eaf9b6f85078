package sim

import (
	"math"
	"time"
)

// naiveStaggerSeconds spreads the products' checks over the hour. It has no factor in common with 3,600.
const naiveStaggerSeconds = 2_221

// runNaive checks every watch hourly, and alerts at once when the number on the page comes down to the target,
// or falls by over a tenth. A product's watches are taken to be checked together.
func runNaive(w *world) *record {
	r := newRecord(w)
	for _, s := range w.shops {
		watches := 0
		for _, id := range s.products {
			watches += w.products[id].watchCount()
			pollHourly(w, r, id)
		}
		r.quietFetches += watches * int(week/time.Hour)
		r.peakRate = max(r.peakRate, int(math.Ceil(float64(watches)/time.Hour.Seconds())))
	}
	r.saleFetches = r.quietFetches
	return r
}

func pollHourly(w *world, r *record, id int) {
	p := &w.products[id]
	last := p.truth[0].price
	for at := moment(id*naiveStaggerSeconds) * time.Second % time.Hour; at < horizon; at += time.Hour {
		if isDuring(p.shop.throttles, at) || isDuring(p.shop.outages, at) {
			continue
		}
		shown := w.pageAt(id, at)
		r.addReading(id, at, shown)
		if shown.price == 0 || shown.price == last {
			continue
		}
		send := func(firstWatch, endWatch int) {
			alert := sentAlert{product: id, readAt: at, sentAt: at, price: shown.price}
			for watch := firstWatch; watch < endWatch; watch++ {
				alert.watch = watch
				r.alerts = append(r.alerts, alert)
				user := w.watches[watch].user
				r.messages[user] = append(r.messages[user], at)
			}
		}
		send(w.watchesWithin(p, shown.price, last-1))
		if isUnder(shown.price, bigDropPercent, last) {
			send(w.watchesWithin(p, anyDrop, anyDrop))
		}
		last = shown.price
	}
}
