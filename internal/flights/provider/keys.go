package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/pricetide/pricetide/internal/config"
)

// The errors that Key.Try wraps when a provider refuses a key.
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

// Keys returns the keys of the providers that cfg turns on.
func Keys(cfg config.Flights) []Key {
	var keys []Key
	client := newClient(cfg)
	for _, a := range enabledAccounts(cfg) {
		for i, secret := range a.keys {
			// A trial is at most two requests, so it does not wait for a turn.
			trial := call{client: client, key: secret, awaitTurn: func(context.Context) error { return nil }}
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
	switch problem.kind {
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
