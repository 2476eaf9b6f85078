package config

import (
	"slices"
	"time"
)

// Flights names the fare providers, and bounds what they may cost.
type Flights struct {
	// Currency is the currency of searches for a watch that names none.
	Currency string `key:"currency" default:"USD" validate:"format=currency"`
	// Order lists the providers, most trusted first. A provider is on if it is named here and has a key.
	Order []string `key:"order" default:"serpapi,travelpayouts" validate:"dive,oneof=serpapi travelpayouts duffel"`
	// DailyCap is the most that searches may cost in a UTC day, in the unit of the providers' Cost. Zero is no cap.
	DailyCap float64 `key:"daily_cap" default:"5" validate:"min=0,max=1000000000"`
	// CacheFor is the time for which a provider's reply is reused.
	CacheFor time.Duration `key:"cache_for" default:"5m" validate:"min=0"`
	// StaleAfter is the age at which a fare from a provider's own cache is stale, and cannot alert.
	StaleAfter time.Duration `key:"stale_after" default:"48h" validate:"min=1ms"`
	// Timeout is the longest time for one request.
	Timeout time.Duration `key:"timeout" default:"60s" validate:"min=1ms"`

	SerpAPI       SerpAPI       `key:"serpapi"`
	Travelpayouts Travelpayouts `key:"travelpayouts"`
	Duffel        Duffel        `key:"duffel"`
}

// SerpAPI is an account at SerpApi.
type SerpAPI struct {
	// Keys are the API keys, which are used in turn.
	Keys []Secret `key:"keys"`
	// URL is the base address of the API.
	URL string `key:"url" default:"https://serpapi.com" validate:"format=url"`
	// Rate is the requests a second with each key, over all processes.
	Rate float64 `key:"rate" default:"1" validate:"min=0.0001,max=1000000"`
	// Cost is what one search costs.
	Cost float64 `key:"cost" default:"0.015" validate:"min=0,max=1000"`
}

// Travelpayouts is an account at the Aviasales Data API, which is free.
type Travelpayouts struct {
	// Keys are the API keys, which are used in turn.
	Keys []Secret `key:"keys"`
	// URL is the base address of the API.
	URL string `key:"url" default:"https://api.travelpayouts.com" validate:"format=url"`
	// Rate is the requests a second with each key, over all processes.
	Rate float64 `key:"rate" default:"5" validate:"min=0.0001,max=1000000"`
	// Market is the country whose cache of searches is read.
	Market string `key:"market" default:"us" validate:"format=identifier"`
}

// Duffel is an account at Duffel.
type Duffel struct {
	// Keys are the API keys, which are used in turn.
	Keys []Secret `key:"keys"`
	// URL is the base address of the API.
	URL string `key:"url" default:"https://api.duffel.com" validate:"format=url"`
	// Rate is the requests a second with each key, over all processes.
	Rate float64 `key:"rate" default:"0.5" validate:"min=0.0001,max=1000000"`
	// Cost is what one search costs.
	Cost float64 `key:"cost" default:"0.005" validate:"min=0,max=1000"`
}

// HasProvider reports whether fares can be searched for.
func (f Flights) HasProvider() bool {
	keys := map[string][]Secret{
		"serpapi":       f.SerpAPI.Keys,
		"travelpayouts": f.Travelpayouts.Keys,
		"duffel":        f.Duffel.Keys,
	}
	return slices.ContainsFunc(f.Order, func(name string) bool { return len(keys[name]) > 0 })
}
