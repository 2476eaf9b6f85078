package api

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pricetide/pricetide/internal/flights/fare"
)

const oneDay = 24 * time.Hour

// date is a day, written as 2027-06-01. Empty is null.
type date string

func dateOf(day fare.Day) date { return date(fare.Date(day).Format(time.DateOnly)) }

func (d date) MarshalJSON() ([]byte, error) { return json.Marshal(textOrNull(string(d))) }

// Schema names no format, so that huma leaves a bad date to parse, whose message is more helpful.
func (date) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true, Examples: []any{"2027-06-01"}}
}

// parse returns the fallback for an empty date.
func (d date) parse(location string, fallback fare.Day) (fare.Day, error) {
	if d == "" {
		return fallback, nil
	}
	at, err := time.Parse(time.DateOnly, strings.TrimSpace(string(d)))
	if err != nil {
		return 0, invalid(location, "%.40q is not a date: write year, month and day, as 2027-06-01", string(d))
	}
	return fare.DayOf(at), nil
}

// parseTimeOrDate reads an RFC 3339 time, or a date as its UTC midnight plus afterMidnight.
// Empty text is the zero time.
func parseTimeOrDate(location, text string, afterMidnight time.Duration) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return date.Add(afterMidnight), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		const format = "%.40q is not a date or a time: write 2024-03-01 or 2024-03-01T14:30:00Z, with any + as %%2B"
		return at, invalid(location, format, text)
	}
	return at, nil
}
