package sim

import (
	"math"
	"time"
)

// runNaive checks every watch hourly, and alerts on sight: when the number on the page comes down
// to the target, or falls by over a tenth. A product's watches are taken to be checked together.
func runNaive(w *world) *record {
	r := newRecord(w)
	for _, s := range w.shops {
		watches := 0
		for _, id := range s.products {
			watches += w.products[id].endWatch - w.products[id].firstWatch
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
	for at := moment(id) * 2_221 * time.Second % time.Hour; at < horizon; at += time.Hour {
		if isDuring(p.shop.storms, at) || isDuring(p.shop.outages, at) {
			continue
		}
		shown := w.pageAt(id, at)
		if r.read(id, at, shown); shown.price == 0 || shown.price == last {
			continue
		}
		tell := func(first, end int) {
			for watch := first; watch < end; watch++ {
				r.notices = append(r.notices, notice{watch: watch, product: id, seenAt: at, sentAt: at, price: shown.price})
				r.messages[w.watches[watch].user] = append(r.messages[w.watches[watch].user], at)
			}
		}
		tell(w.watchesWithin(p, shown.price, last-1))
		if shown.price*10 < last*9 {
			tell(w.watchesWithin(p, anyDrop, anyDrop))
		}
		last = shown.price
	}
}
