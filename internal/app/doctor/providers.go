package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/pricetide/pricetide/internal/flights/provider"
)

// providerChecks gives a check for each key, so that a key that hangs does not hold up the next.
func (o Options) providerChecks() []check {
	var checks []check
	for _, key := range provider.Keys(o.Config.Flights) {
		run := func(ctx context.Context) []Finding { return []Finding{checkKey(ctx, key)} }
		checks = append(checks, check{key.Provider, o.Timeout, run})
	}
	if len(checks) == 0 {
		run := func(context.Context) []Finding { return []Finding{skipped("no fare provider has a key")} }
		return []check{{"providers", o.Timeout, run}}
	}
	return checks
}

func checkKey(ctx context.Context, key provider.Key) Finding {
	name := fmt.Sprintf("key %d", key.Position)
	section := "flights." + key.Provider
	switch err := key.Try(ctx); {
	case err == nil:
		return ok(name + " is accepted")
	case errors.Is(err, provider.ErrKeyRefused):
		return fault(name+" does not work", err, "Replace it in "+section+".keys.")
	case errors.Is(err, provider.ErrQuotaSpent):
		return fault(name+" does not work", err, "Raise the plan, add a key, or wait for it to renew.")
	case errors.Is(err, provider.ErrThrottled):
		return warning(name+" could not be tried", err, "Try again later. If it lasts, lower "+section+".rate.")
	default:
		return fault(name+" could not be tried", err, "Check "+section+".url, and that this machine can reach it.")
	}
}
