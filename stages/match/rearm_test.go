package match

import (
	"testing"

	"github.com/pricetide/pricetide/pipeline"
)

func TestABacklogRearmsTheWatchesWhoseDatesWereAllDearAtOnce(t *testing.T) {
	r := newRig(t)
	r.add(routeWatch(1, 1, 2, 250), routeWatch(2, 3, 4, 250))
	stop := r.start(0)
	r.feed(r.fare(1, 200), r.fare(2, 210), r.fare(3, 200), r.fare(4, 210))
	r.expect(alerted{1: "200;", 2: "200;"})
	stop()

	// The first watch's dates are dear together, and the second's in turn.
	_, err := pipeline.Prices.Publish(t.Context(), r.p,
		r.fare(1, 400), r.fare(2, 400), r.fare(1, 201), r.fare(2, 211),
		r.fare(3, 400), r.fare(3, 201), r.fare(4, 400), r.fare(4, 211),
	)
	r.must(err)
	r.start(0)
	r.expect(alerted{1: "200;201;", 2: "200;"})
	r.feed(r.fare(3, 100))
	r.expect(alerted{1: "200;201;", 2: "200;100;"})
}
