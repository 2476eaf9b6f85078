package retryafter

import (
	"net/http"
	"testing"
	"time"
)

func TestWait(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	date := func(offset time.Duration) string { return now.Add(offset).Format(http.TimeFormat) }
	for _, test := range []struct {
		value, serverDate string
		want              time.Duration
		named             bool
	}{
		{"120", "", 2 * time.Minute, true},
		{"1.5", "", 1500 * time.Millisecond, true},
		{"0", "", 0, true},
		{"99999999999999999999", "", Max, true},
		{date(time.Minute), "", time.Minute, true},
		{date(-time.Hour + time.Minute), date(-time.Hour), time.Minute, true},
		{date(100 * time.Hour), "", Max, true},
		{date(-time.Minute), "", 0, true},
		{"-5", "", 0, false},
		{"NaN", "", 0, false},
		{"soon", "", 0, false},
		{"", "", 0, false},
	} {
		got, named := Wait(http.Header{"Retry-After": {test.value}, "Date": {test.serverDate}}, now)
		if got != test.want || named != test.named {
			t.Errorf("%+v: got %s, %t", test, got, named)
		}
	}
}
