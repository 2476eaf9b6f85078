package provider

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/config"
)

// Status is how a provider is doing.
type Status struct {
	AnsweredAt                           time.Time
	Rate                                 float64
	RequestsLastMinute, RequestsLastHour int
	// Strikes is failures in a row, and RestsUntil the end of the pause that they earned. Both are those of its best key.
	Strikes    int
	RestsUntil time.Time
	// Problems has a line for each key that is refused or has spent its quota.
	Problems []string
	// SpentToday is by all providers together.
	SpentToday float64
}

type keyState struct {
	Strikes     int    `redis:"strikes"`
	RestUntilMs int64  `redis:"rest_until"`
	Trouble     string `redis:"trouble"`
	Cause       string `redis:"cause"`
}

// Statuses describes, by name, the providers that were called on in the last two days.
func Statuses(ctx context.Context, client redis.UniversalClient) (map[string]Status, error) {
	now, statuses := time.Now(), map[string]Status{}
	spent, err := spentOn(ctx, client, now)
	if err != nil {
		return nil, err
	}
	for name := range accountsOf(config.Flights{}) {
		fields, err := client.HGetAll(ctx, accountKey(name)).Result()
		if err != nil {
			return nil, fmt.Errorf("reading the state of %s: %w", name, err)
		}
		if len(fields) == 0 {
			continue
		}
		status := usageOf(fields, now)
		status.SpentToday = spent
		for i, key := range strings.Fields(fields["keys"]) {
			var state keyState
			if err := client.HGetAll(ctx, key).Scan(&state); err != nil {
				return nil, fmt.Errorf("reading the state of %s: %w", name, err)
			}
			status.addKey(state, i == 0, now)
		}
		statuses[name] = status
	}
	return statuses, nil
}

func (s *Status) addKey(state keyState, first bool, now time.Time) {
	if trouble(state.Trouble).needsOperator() {
		s.Problems = append(s.Problems, state.Cause)
	}
	if first || state.Strikes < s.Strikes {
		s.Strikes, s.RestsUntil = state.Strikes, time.Time{}
		if until := time.UnixMilli(state.RestUntilMs); until.After(now) {
			s.RestsUntil = until
		}
	}
}

// usageOf reads an account's hash, in which take.lua counts requests in a ring of minutes. A missing field is zero.
func usageOf(fields map[string]string, now time.Time) Status {
	number := func(field string) float64 {
		value, _ := strconv.ParseFloat(fields[field], 64)
		return value
	}
	status := Status{Rate: number("rate")}
	if ms := int64(number("answered_at")); ms != 0 {
		status.AnsweredAt = time.UnixMilli(ms)
	}
	for field := range fields {
		slot, isMinute := strings.CutPrefix(field, "minute:")
		if age := now.Unix()/60 - int64(number(field)); isMinute && age < 60 {
			requests := int(number("requests:" + slot))
			status.RequestsLastHour += requests
			if age == 1 {
				status.RequestsLastMinute = requests
			}
		}
	}
	return status
}
