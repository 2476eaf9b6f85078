package feed

import (
	"strings"
	"time"
)

// A time without a zone is that of the feed's target country, which the feed does not name.
const (
	furthestAhead  = 14 * time.Hour
	furthestBehind = 12 * time.Hour
)

// moment is the span in which a written time may lie.
type moment struct{ earliest, latest time.Time }

// within reports whether a sale window holds at a time, and whether that can be told.
func within(window string, at time.Time) (holds, known bool) {
	if window == "" {
		return true, true
	}
	first, last, _ := strings.Cut(window, "/")
	start, startOK := parseMoment(first, "T00:00:00")
	end, endOK := parseMoment(last, "T23:59:59")
	switch {
	case !startOK || !endOK:
		return false, false
	case at.Before(start.earliest) || at.After(end.latest):
		return false, true
	}
	holds = !at.Before(start.latest) && !at.After(end.earliest)
	return holds, holds
}

func parseMoment(text, defaultClock string) (moment, bool) {
	if text = strings.TrimSpace(text); len(text) == len(time.DateOnly) {
		text += defaultClock
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if at, err := time.Parse(layout+zone, text); err == nil {
				return moment{at, at}, true
			}
		}
		if at, err := time.Parse(layout, text); err == nil {
			return moment{at.Add(-furthestAhead), at.Add(furthestBehind)}, true
		}
	}
	return moment{}, false
}
