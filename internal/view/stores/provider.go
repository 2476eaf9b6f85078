package stores

import "github.com/pricetide/pricetide/internal/flights/provider"

// Provider is the part of a Store that only a fare provider has.
type Provider struct {
	Problems   []string `json:"problems" nullable:"false" doc:"A line for each key that is refused or has spent its quota."`
	SpentToday float64  `json:"spent_today" doc:"By all providers together, against flights.daily_cap."`
}

func newProvider(name string, status provider.Status) Store {
	store := Store{
		Name:      name,
		CheckedAt: orNull(status.AnsweredAt.UTC()),
		Budget: Budget{
			RequestsPerSecond:  status.Rate,
			RequestsLastMinute: status.RequestsLastMinute,
			RequestsLastHour:   status.RequestsLastHour,
		},
		Backoff:  Backoff{Strikes: status.Strikes, Until: orNull(status.PausedUntil.UTC())},
		Robots:   []Robots{},
		Provider: &Provider{Problems: append([]string{}, status.Problems...), SpentToday: status.SpentToday},
	}
	store.Health = store.summarize()
	return store
}
