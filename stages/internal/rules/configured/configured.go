// Package configured gives the rules that a config asks for, so that the stages, restore and the simulator run the same ones.
package configured

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/stages/internal/rules/dedup"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
	"github.com/pricetide/pricetide/stages/internal/rules/match"
	"github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// Polling gives the rules for the gaps between checks.
func Polling(all config.Config) polling.Rules {
	cfg := all.Polling
	return polling.Rules{
		Start: cfg.Start, Floor: cfg.Floor, Ceiling: cfg.Ceiling, Hot: cfg.Hot, Warm: cfg.Warm, Lease: cfg.Lease,
		Rate: all.Fetch.Rate, DailyChecks: cfg.DailyChecks,
	}.Resolved()
}

// Routes gives the rules for the gaps between searches, but for the zone of business hours, which is UTC.
func Routes(all config.Config) polling.RouteRules {
	cfg := all.Polling
	return polling.RouteRules{Hot: cfg.RouteHot, Warm: cfg.RouteWarm, Cool: cfg.RouteCool, Cold: cfg.RouteCold, Sample: cfg.RouteSample}.Resolved(cfg.Ceiling)
}

// Dedup gives the rules for reporting failed checks.
func Dedup(all config.Config) dedup.Patience {
	return dedup.Patience{Checks: all.Notify.FailingChecks, Time: all.Notify.FailingAfter}
}

// Notify gives the limits on messages.
func Notify(all config.Config) notify.Rules {
	cfg := all.Notify
	return notify.Rules{DigestWait: cfg.DigestWait, MinGap: cfg.MinGap, DailyCap: cfg.DailyCap, FreshFor: all.FreshFor()}
}

// Guard gives the rules for holding prices.
func Guard(all config.Config) guard.Rules {
	cfg := all.Guard
	return guard.Rules{
		ConfirmAfter: cfg.ConfirmAfter, FareConfirmAfter: cfg.FareConfirmAfter, FareBounce: cfg.FareBounce,
		HoldPercent: cfg.HoldPercent, DeepPercent: cfg.DeepPercent, Window: cfg.Window,
	}
}

// Match gives the rules for firing watches. The waits that have no key shrink with the guard's.
func Match(all config.Config) match.Rules {
	cfg := all.Match
	return match.Rules{
		Debounce: all.Notify.Debounce, RefirePercent: cfg.RefirePercent, RearmPercent: cfg.RearmPercent,
		MeanDropPercent: cfg.MeanDropPercent, MinDropPercent: cfg.MinDropPercent, MinHistory: cfg.MinHistory, BigDrops: cfg.BigDrop,
		PausedRetry: min(max(all.Guard.ConfirmAfter, time.Second), time.Minute),
		FareGrace:   min(all.Guard.FareConfirmAfter, 2*time.Minute),
	}
}
