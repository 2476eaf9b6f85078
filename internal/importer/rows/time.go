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

// CheckTime refuses a time in the future or implausibly long ago. A time ahead by mere clock skew becomes now.
func CheckTime(at, now time.Time) (time.Time, *FieldError) {
	switch {
	case at.Before(earliest):
		return at, ObservedAt.Errorf("%s is before %d: check the year", at.Format(time.RFC3339), earliest.Year())
	case at.After(now.Add(clockSkew)):
		const format = "%s is in the future (it is %s): check the date, the clock and the time zone"
		return at, ObservedAt.Errorf(format, at.Format(time.RFC3339), now.UTC().Format(time.RFC3339))
	case at.After(now):
		return now, nil
	}
	return at, nil
}

// UnixTime reads seconds, milliseconds, microseconds or nanoseconds since 1970.
// For the years that CheckTime allows, the number of digits shows the unit.
func UnixTime(text string) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if strings.Trim(whole+fraction, "0123456789") != "" {
		return time.Time{}, false
	}
	var nanosecondDigits int
	switch len(whole) {
	case 9, 12, 15, 18: // Until September 2001.
		nanosecondDigits = 18
	case 10, 13, 16, 19:
		nanosecondDigits = 19
	default:
		return time.Time{}, false
	}
	nanoseconds, err := strconv.ParseInt((whole + fraction + "000000000")[:nanosecondDigits], 10, 64)
	return time.Unix(0, nanoseconds).UTC(), err == nil
}

// readPushedTime requires a zone, since a wrong guess would put live readings out of order.
func readPushedTime(text string, now time.Time) (time.Time, *FieldError) {
	if text == "" {
		return now, nil
	}
	if at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return CheckTime(at, now)
	}
	if at, ok := UnixTime(text); ok {
		return CheckTime(at, now)
	}
	const advice = "write it as 2024-03-01T14:30:00Z, or leave it out for now"
	return now, ObservedAt.Errorf("%.40q is not a time with a zone: %s", text, advice)
}
