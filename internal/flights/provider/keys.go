package provider

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pricetide/pricetide/internal/config"
)

// Why a key that is tried does not work.
var (
	ErrKeyRefused = errors.New("the key is refused")
	ErrQuotaSpent = errors.New("the quota is spent")
	ErrThrottled  = errors.New("the rate limit is reached")
)

// Key is one configured key of a provider that is on.
type Key struct {
	Provider string
	// Position is the key's place in the provider's list, from 1.
	Position int

	service service
	call    call
}

// Keys gives the keys of the providers that cfg turns on.
func Keys(cfg config.Flights) []Key {
	var keys []Key
	client := newClient(cfg)
	for _, a := range enabledAccounts(cfg) {
		for i, secret := range a.keys {
			// A trial is at most two requests, so it does not wait for a turn.
			trial := call{client: client, key: secret, pace: func(context.Context) error { return nil }}
			keys = append(keys, Key{Provider: a.name, Position: i + 1, service: a.service, call: trial})
		}
	}
	return keys
}

// Try asks the provider something that needs the key and costs nothing. Its error never holds the key.
func (k Key) Try(ctx context.Context) error {
	err := k.service.TryKey(ctx, &k.call)
	problem, failed := errors.AsType[*requestError](err)
	if !failed {
		return err
	}
	text := k.call.redact(problem.text)
	switch problem.trouble {
	case badKey:
		return fmt.Errorf("%w (%s)", ErrKeyRefused, text)
	case quotaSpent:
		return fmt.Errorf("%w (%s)", ErrQuotaSpent, text)
	case throttled:
		return fmt.Errorf("%w (%s)", ErrThrottled, text)
	default:
		return errors.New(text)
	}
}

// TryKey reads the account, which SerpApi does not count as a search.
func (s serpAPI) TryKey(ctx context.Context, call *call) error {
	var account struct {
		SearchesLeft *int `json:"total_searches_left"`
	}
	query := url.Values{"api_key": {call.key.Reveal()}}
	err := call.do(ctx, request{base: s.base, path: "/account.json", query: query, explain: explainSerp}, &account)
	switch status := statusOf(err); {
	case status == http.StatusNotFound, status == http.StatusBadRequest:
		return s.tryEmptySearch(ctx, call)
	case err == nil && account.SearchesLeft != nil && *account.SearchesLeft <= 0:
		return &requestError{trouble: quotaSpent, text: "the account has no searches left"}
	default:
		return err
	}
}

// tryEmptySearch is for a gateway that passes on searches alone. A search without a route is not charged for,
// and is refused for the lack of one only if the key is good.
func (s serpAPI) tryEmptySearch(ctx context.Context, call *call) error {
	query := url.Values{"api_key": {call.key.Reveal()}, "engine": {"google_flights"}}
	err := call.do(ctx, request{base: s.base, path: "/search", query: query, explain: explainSerp}, &serpReply{})
	if statusOf(err) == http.StatusBadRequest {
		return nil
	}
	return err
}

// TryKey asks for one cached fare.
func (t travelpayouts) TryKey(ctx context.Context, call *call) error {
	query := url.Values{
		"origin": {"LON"}, "destination": {"PAR"}, "currency": {"usd"}, "market": {t.market}, "limit": {"1"},
	}
	_, err := t.get(ctx, call, "prices_for_dates", query)
	return err
}

// TryKey lists one airline, since Duffel counts every search against bookings.
func (d duffel) TryKey(ctx context.Context, call *call) error {
	if strings.HasPrefix(call.key.Reveal(), "duffel_test_") {
		return &requestError{trouble: badKey, text: duffelTestKey}
	}
	return call.do(ctx, d.request(call, "/air/airlines", url.Values{"limit": {"1"}}), &struct{}{})
}

// statusOf gives the HTTP status of an error reply, and zero for any other error.
func statusOf(err error) int {
	if problem, failed := errors.AsType[*requestError](err); failed {
		return problem.status
	}
	return 0
}
