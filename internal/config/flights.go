package config

import (
	"errors"
	"slices"
	"time"
)

// Flights names the fare providers, and bounds what they may cost.
type Flights struct {
	Currency string `key:"currency" default:"USD" format:"currency"`
	// Order is that of trust. A provider is on if it is named here and has a key.
	Order []string `key:"order" default:"serpapi,travelpayouts" oneof:"serpapi travelpayouts duffel"`
	// DailyCap is in the unit of the providers' costs, and zero for no cap.
	DailyCap      float64       `key:"daily_cap" default:"5" min:"0" max:"1000000000"`
	CacheFor      time.Duration `key:"cache_for" default:"5m" min:"0"`
	StaleAfter    time.Duration `key:"stale_after" default:"48h" min:"1ms"`
	Timeout       time.Duration `key:"timeout" default:"60s" min:"1ms"`
	SerpAPI       SerpAPI       `key:"serpapi"`
	Travelpayouts Travelpayouts `key:"travelpayouts"`
	Duffel        Duffel        `key:"duffel"`
}

// SerpAPI is an account at SerpApi. As for each provider, Rate is requests a second with one key, and Cost is that of one search.
type SerpAPI struct {
	Keys []Secret `key:"keys"`
	URL  string   `key:"url" default:"https://serpapi.com" format:"url"`
	Rate float64  `key:"rate" default:"1" min:"0.0001" max:"1000000"`
	Cost float64  `key:"cost" default:"0.015" min:"0" max:"1000"`
}

// Travelpayouts is an account at the Aviasales Data API, which is free.
type Travelpayouts struct {
	Keys   []Secret `key:"keys"`
	URL    string   `key:"url" default:"https://api.travelpayouts.com" format:"url"`
	Rate   float64  `key:"rate" default:"5" min:"0.0001" max:"1000000"`
	Market string   `key:"market" default:"us" format:"identifier"`
}

// Duffel is an account at Duffel.
type Duffel struct {
	Keys []Secret `key:"keys"`
	URL  string   `key:"url" default:"https://api.duffel.com" format:"url"`
	Rate float64  `key:"rate" default:"0.5" min:"0.0001" max:"1000000"`
	Cost float64  `key:"cost" default:"0.005" min:"0" max:"1000"`
}

// HasProvider reports whether fares can be searched for.
func (f Flights) HasProvider() bool {
	keys := map[string][]Secret{"serpapi": f.SerpAPI.Keys, "travelpayouts": f.Travelpayouts.Keys, "duffel": f.Duffel.Keys}
	return slices.ContainsFunc(f.Order, func(name string) bool { return len(keys[name]) > 0 })
}

func (f Flights) validate() error {
	return errors.Join(
		refuse(len(slices.Compact(slices.Sorted(slices.Values(f.Order)))) < len(f.Order),
			"flights.order names a provider twice: name each once"),
		refuse(len(f.Duffel.Keys) > 0 && !slices.Contains(f.Order, "duffel"),
			"flights.duffel.keys is set, but Duffel is off, as its terms forbid metasearch: if your agreement allows it, add duffel to flights.order"),
	)
}
