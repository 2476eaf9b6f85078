package sim

// record is what a tracker could be seen to do. It is all that the scorer gets.
type record struct {
	// readings are by product, in order of time.
	readings [][]stretch
	// notices are in order of time for each watch.
	notices []notice
	// beliefs are by product, in order of time. They are nil for a tracker that believes all it reads.
	beliefs [][]belief
	// messages holds the times at which each user was sent anything.
	messages [][]moment
	pauses   map[*shop][]span
	// quietFetches counts the requests of the first week, and saleFetches those of the second.
	quietFetches, saleFetches int
	// peakRate is the most requests to one shop within a second.
	peakRate int
}

// stretch is a run of checks that all got the same page.
type stretch struct {
	first, last moment
	page
}

// notice is one notification in a message that was sent.
type notice struct {
	watch, product int
	seenAt, sentAt moment
	price          int64
	mayBeError     bool
}

// belief is a price in stock that the tracker accepted, and when.
type belief struct {
	at    moment
	price int64
}

func newRecord(w *world) *record {
	return &record{readings: make([][]stretch, len(w.products)), messages: make([][]moment, len(w.zones)), pauses: map[*shop][]span{}}
}

// read notes a check, and reports whether it got the same page as the last.
func (r *record) read(product int, at moment, shown page) (isSame bool) {
	readings := r.readings[product]
	if n := len(readings); n > 0 && readings[n-1].page == shown {
		readings[n-1].last = at
		return true
	}
	r.readings[product] = append(readings, stretch{at, at, shown})
	return false
}

// readingAt gives the index of a product's newest reading by a time, or -1.
func (r *record) readingAt(product int, at moment) int {
	return firstWhere(r.readings[product], func(seen stretch) bool { return seen.first > at }) - 1
}
