package sim

import "time"

// moment is a time since the world began.
type moment = time.Duration

const (
	day  = 24 * time.Hour
	week = 7 * day
	// horizon is when the world ends.
	horizon = 2 * week
	// never is later than anything that happens.
	never = 100 * horizon
)

// epochMs is when the world begins: Monday, 16 November 2026.
const epochMs = 1_794_787_200_000

func timeOf(at moment) time.Time { return time.UnixMilli(epochMs).Add(at) }

func momentOf(unixMs int64) moment { return moment(unixMs-epochMs) * time.Millisecond }

// span includes from and excludes to.
type span struct{ from, to moment }

func (s span) has(at moment) bool { return s.from <= at && at < s.to }

func (s span) overlaps(other span) bool { return s.from < other.to && other.from < s.to }

func isDuring(spans []span, at moment) bool {
	for _, s := range spans {
		if s.has(at) {
			return true
		}
	}
	return false
}
