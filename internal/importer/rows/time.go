package rows

import (
	"strconv"
	"strings"
	"time"
)

// clockSkew is how far a sender's clock may run ahead of ours.
const clockSkew = 5 * time.Second

// earliest keeps out the zero times of programs and spreadsheets.
var earliest = time.Date(1990, time.January, 1, 0, 0, 0, 0, time.UTC)

// Past refuses a time in the future or implausibly long ago. One that is ahead by mere clock skew becomes now.
func Past(at, now time.Time) (time.Time, *FieldError) {
	switch {
	case at.Before(earliest):
		return at, ObservedAt.Errorf("%s is before %d: check the year", at.Format(time.RFC3339), earliest.Year())
	case at.After(now.Add(clockSkew)):
		return at, ObservedAt.Errorf("%s is in the future (it is %s): check the date, the clock and the time zone",
			at.Format(time.RFC3339), now.UTC().Format(time.RFC3339))
	case at.After(now):
		return now, nil
	}
	return at, nil
}

// UnixTime reads seconds, milliseconds, microseconds or nanoseconds since 1970.
// For the years that Past allows, the number of digits tells them apart.
func UnixTime(text string) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if len(whole) < 9 || len(whole)%3 == 2 || strings.Trim(whole+fraction, "0123456789") != "" {
		return time.Time{}, false
	}
	// Nanoseconds have 18 digits until 2001, and 19 since.
	digits := 18 + len(whole)%3
	if len(whole) > digits {
		return time.Time{}, false
	}
	nanoseconds, err := strconv.ParseInt((whole + fraction + "000000000")[:digits], 10, 64)
	return time.Unix(0, nanoseconds).UTC(), err == nil
}

// pushedTime insists on a zone: a guess would put live readings out of order.
func pushedTime(text string, now time.Time) (time.Time, *FieldError) {
	if text == "" {
		return now, nil
	}
	if at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return Past(at, now)
	}
	if at, ok := UnixTime(text); ok {
		return Past(at, now)
	}
	return now, ObservedAt.Errorf("%.40q is not a time with a zone: write it as 2024-03-01T14:30:00Z, or leave it out for now", text)
}
