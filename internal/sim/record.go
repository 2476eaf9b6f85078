package sim

// record is what a tracker could be seen to do. It is all that the scorer gets.
type record struct {
	// readings are by product, in order of time.
	readings [][]reading
	// notices are in order of time for each watch.
	notices []notice
	pauses  map[*shop][]span
	// quietFetches counts the requests of the first week.
	quietFetches int
	// peakRate is the most requests to one shop within a second.
	peakRate int
}

// reading is a run of checks that all got the same page.
type reading struct {
	first, last moment
	page
}

// notice is one notification in a message that was sent.
type notice struct {
	watch          int
	seenAt, sentAt moment
	price          int64
}

func newRecord(w *world) *record {
	return &record{readings: make([][]reading, len(w.products)), pauses: map[*shop][]span{}}
}

func (r *record) read(product int, at moment, shown page) {
	readings := r.readings[product]
	if n := len(readings); n > 0 && readings[n-1].page == shown {
		readings[n-1].last = at
		return
	}
	r.readings[product] = append(readings, reading{at, at, shown})
}

// readingAt gives the index of a product's newest reading by a time, or -1.
func (r *record) readingAt(product int, at moment) int {
	return firstWhere(r.readings[product], func(reading reading) bool { return reading.first > at }) - 1
}
