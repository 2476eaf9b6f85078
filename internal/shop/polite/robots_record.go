package polite

import "time"

const (
	// robotsLife is how long an answer is used before the file is fetched again.
	robotsLife = 24 * time.Hour
	// robotsGiveUp is how long a file may be unreachable before it counts as missing.
	robotsGiveUp     = 30 * 24 * time.Hour
	firstRobotsRetry = time.Second
	maxRobotsRetry   = 15 * time.Minute
	// clockTolerance is how far the clocks of the processes may differ.
	clockTolerance = time.Minute
)

// RobotsStatus says which rules hold for an origin.
type RobotsStatus string

// The statuses of a robots.txt.
const (
	RobotsFound       RobotsStatus = "found"       // Its rules hold.
	RobotsMissing     RobotsStatus = "missing"     // Everything is allowed.
	RobotsStale       RobotsStatus = "stale"       // It is unreachable, and its last answer holds.
	RobotsUnreachable RobotsStatus = "unreachable" // Nothing is allowed.
)

// robotsRecord is what fetching an origin's robots.txt has shown so far.
type robotsRecord struct {
	Status       RobotsStatus `json:"status"`
	File         []byte       `json:"file,omitempty"`
	FetchedAt    time.Time    `json:"fetched_at,omitzero"`
	RefreshAt    time.Time    `json:"refresh_at"`
	Failures     int          `json:"failures,omitempty"`
	FailingSince time.Time    `json:"failing_since,omitzero"`
	Cause        string       `json:"cause,omitempty"`
}

func answeredRobots(status RobotsStatus, file []byte, now time.Time) robotsRecord {
	return robotsRecord{Status: status, File: file, FetchedAt: now, RefreshAt: now.Add(robotsLife)}
}

// failed returns the record after a server error or no answer, by RFC 9309 section 2.3.1.4.
func (r robotsRecord) failed(cause string, now time.Time) robotsRecord {
	if r.Failures == 0 {
		r.FailingSince = now
	}
	switch {
	case now.Sub(r.FailingSince) >= robotsGiveUp:
		r.Status, r.File = RobotsMissing, nil
	case r.FetchedAt.IsZero():
		r.Status = RobotsUnreachable
	default:
		r.Status = RobotsStale
	}
	r.RefreshAt = now.Add(doubled(firstRobotsRetry, r.Failures, maxRobotsRetry))
	r.Failures++
	r.Cause = cause
	return r
}

// isCurrent reports whether the record needs no refresh yet. A record with more time left
// than it was given does need one, since the clock has stepped back.
func (r robotsRecord) isCurrent() bool {
	life := robotsLife
	if r.Failures > 0 {
		life = doubled(firstRobotsRetry, r.Failures-1, maxRobotsRetry)
	}
	left := time.Until(r.RefreshAt)
	return 0 < left && left <= life+clockTolerance
}
