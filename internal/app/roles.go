package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/flights/provider"
	"github.com/pricetide/pricetide/stages/dedup"
	"github.com/pricetide/pricetide/stages/fetch"
	"github.com/pricetide/pricetide/stages/guard"
	"github.com/pricetide/pricetide/stages/history"
	"github.com/pricetide/pricetide/stages/index"
	"github.com/pricetide/pricetide/stages/match"
	"github.com/pricetide/pricetide/stages/notify"
)

// Role is a part of pricetide that any number of processes can share.
type Role string

// The roles.
const (
	API     Role = "api"
	Index   Role = "index"
	Fetch   Role = "fetch"
	Dedup   Role = "dedup"
	Guard   Role = "guard"
	History Role = "history"
	Match   Role = "match"
	Notify  Role = "notify"
)

// Roles lists them all, in the order that work flows.
var Roles = []Role{API, Index, Fetch, Dedup, Guard, History, Match, Notify}

var stages = map[Role]func(context.Context, *process) error{
	Index: runIndex, Fetch: runFetch, Dedup: runDedup, Guard: runGuard, History: runHistory, Match: runMatch, Notify: runNotify,
}

func (pr *process) has(role Role) bool { return slices.Contains(pr.Roles, role) }

func runIndex(ctx context.Context, pr *process) error {
	gaps := pr.Config.Polling
	return index.Run(ctx, pr.pipeline, index.Options{Start: gaps.Start, Floor: gaps.Floor, Ceiling: gaps.Ceiling, Hot: gaps.Hot, Warm: gaps.Warm})
}

func runFetch(ctx context.Context, pr *process) error {
	requests, gaps := pr.Config.Fetch, pr.Config.Polling
	zone, err := time.LoadLocation(gaps.BusinessZone)
	if err != nil {
		return fmt.Errorf("polling.business_zone must be a time zone, such as America/New_York: %w", err)
	}
	flights := pr.Config.Flights
	flights.CacheFor = min(flights.CacheFor, gaps.Ceiling/4) // Under gaps of seconds, every round would be answered from the cache.
	return fetch.Run(ctx, pr.pipeline, fetch.Options{
		Rate: requests.Rate, AllowPrivate: requests.AllowPrivate, UserAgent: requests.UserAgent, Timeout: requests.Timeout, Instance: pr.Instance,
		StoreRules: requests.StoreRules, Browser: requests.Browser,
		Start: gaps.Start, Floor: gaps.Floor, Ceiling: gaps.Ceiling, Hot: gaps.Hot, Warm: gaps.Warm, Lease: gaps.Lease,
		DailyChecks: gaps.DailyChecks,
		Providers:   provider.New(pr.pipeline, flights), Currency: flights.Currency,
		Routes: fetch.Routes{Hot: gaps.RouteHot, Warm: gaps.RouteWarm, Cool: gaps.RouteCool, Cold: gaps.RouteCold, Sample: gaps.RouteSample, Zone: zone},
	})
}

func runDedup(ctx context.Context, pr *process) error {
	return dedup.Run(ctx, pr.pipeline, dedup.Options{FailingChecks: pr.Config.Notify.FailingChecks, FailingAfter: pr.Config.Notify.FailingAfter})
}

func runGuard(ctx context.Context, pr *process) error {
	rules := pr.Config.Guard
	return guard.Run(ctx, pr.pipeline, guard.Options{
		ConfirmAfter: rules.ConfirmAfter, FareConfirmAfter: rules.FareConfirmAfter, FareBounce: rules.FareBounce,
		HoldPercent: rules.HoldPercent, DeepPercent: rules.DeepPercent, Window: rules.Window,
		Rate: pr.Config.Fetch.Rate,
	})
}

func runHistory(ctx context.Context, pr *process) error {
	server, err := connect.ClickHouse(pr.Config.ClickHouse)
	if err != nil {
		return err
	}
	return history.Run(ctx, pr.pipeline, history.Options{ClickHouse: server, Retention: history.Retention(pr.Config.Retention)})
}

func runMatch(ctx context.Context, pr *process) error {
	all, cfg := pr.Config, pr.Config.Match
	return match.Run(ctx, pr.pipeline, match.Options{
		Debounce: all.Notify.Debounce, RefirePercent: cfg.RefirePercent, RearmPercent: cfg.RearmPercent,
		MeanDropPercent: cfg.MeanDropPercent, MinDropPercent: cfg.MinDropPercent, MinHistory: cfg.MinHistory, BigDrops: cfg.BigDrop,
		PausedRetry: min(max(all.Guard.ConfirmAfter, time.Second), time.Minute),
		FareGrace:   min(all.Guard.FareConfirmAfter, 2*time.Minute),
	})
}

func runNotify(ctx context.Context, pr *process) error {
	cfg := pr.Config
	server, err := connect.ClickHouse(cfg.ClickHouse)
	if err != nil {
		return err
	}
	return notify.Run(ctx, pr.pipeline, notify.Options{
		DigestWait: cfg.Notify.DigestWait, MinGap: cfg.Notify.MinGap, DailyCap: cfg.Notify.DailyCap, FreshFor: cfg.FreshFor(), ClickHouse: server,
		AllowPrivate: cfg.Fetch.AllowPrivate, PublicURL: cfg.PublicURL, SMTP: smtpOf(cfg.SMTP), FCM: notify.FCM(cfg.FCM), APNs: notify.APNs(cfg.APNs),
	})
}

func smtpOf(cfg config.SMTP) notify.SMTP {
	return notify.SMTP{Host: cfg.Host, Port: cfg.Port, Username: cfg.Username, Password: cfg.Password.Reveal(), From: cfg.From, TLS: cfg.TLS}
}
