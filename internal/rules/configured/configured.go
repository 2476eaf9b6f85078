// Package configured gives the rules that a config asks for, so that the stages, restore and the simulator run the same ones.
package configured

import (
	"time"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/rules/guard"
	"github.com/pricetide/pricetide/internal/rules/match"
)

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
