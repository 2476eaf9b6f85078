// Package retryafter reads the Retry-After header of RFC 9110.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Max is the longest wait that is honoured.
const Max = 24 * time.Hour

// Wait returns the wait that a response asks for, from zero to Max, and whether it names one.
func Wait(header http.Header, now time.Time) (wait time.Duration, named bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, Max.Seconds()) * float64(time.Second)), true
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	if serverNow, err := http.ParseTime(header.Get("Date")); err == nil {
		now = serverNow // The date is by the server's clock, which may be wrong.
	}
	return min(max(until.Sub(now), 0), Max), true
}
