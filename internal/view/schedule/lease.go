package schedule

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// token is a lease's fencing token: only the claim that wrote it can end the lease.
type token struct {
	Owner     string `json:"owner"`
	ClaimedMs int64  `json:"claimed"`
	Nonce     string `json:"nonce"`
}

// state is what Complete saves about an item for its next check.
type state struct {
	CheckedMs int64  `json:"checked"`
	GapMs     int64  `json:"gap"`
	Failures  int    `json:"failures"`
	Memo      []byte `json:"memo,omitempty"`
	Revision  string `json:"revision,omitempty"`
}

// claimed is one task in the reply of lua/claim.lua.
type claimed struct {
	ItemID     uint64 `json:"item"`
	Urgent     bool   `json:"urgent"`
	AskedMs    int64  `json:"asked"`
	StoreItems int    `json:"size"`
	Spec       spec   `json:"spec"`
	State      state  `json:"state"`
}

// Claim asks for up to Limit of a store's due jobs.
type Claim struct {
	Store string
	// Owner names the worker for ReleaseOwned.
	Owner string
	Limit int
}

// Claim leases due jobs. Rechecks come first. Then users take turns, each with their longest overdue job.
func (s *Schedule) Claim(ctx context.Context, now time.Time, claim Claim) ([]Job, error) {
	fence, err := json.Marshal(token{Owner: claim.Owner, ClaimedMs: now.UnixMilli(), Nonce: rand.Text()})
	if err != nil {
		return nil, fmt.Errorf("encode a lease: %w", err)
	}
	expires := now.Add(s.rules.Lease)
	keys := queueKeys(claim.Store)
	args := []any{now.UnixMilli(), expires.UnixMilli(), fence, claim.Limit}
	reply, err := claimScript.Run(ctx, s.redis, keys, args...).Text()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("claim work at %s: %w", claim.Store, err)
	}
	var requests [][]claimed
	if err := json.Unmarshal([]byte(reply), &requests); err != nil {
		return nil, fmt.Errorf("decode work at %s: %w", claim.Store, err)
	}
	coldGap := s.lastPlan().ColdGap(claim.Store)
	jobs := make([]Job, len(requests))
	for i, items := range requests {
		for _, item := range items {
			task := item.task(now)
			task.Store = claim.Store
			task.Expires = expires
			task.token = string(fence)
			usualTier := polling.Demand{StoreItems: item.StoreItems}.Tier()
			task.PageGap = s.rules.Cap(usualTier, coldGap)
			jobs[i] = append(jobs[i], task)
		}
	}
	return jobs, nil
}

func (c claimed) task(now time.Time) Task {
	task := Task{
		ItemID:    c.ItemID,
		URL:       c.Spec.URL,
		Selector:  c.Spec.Selector,
		Flight:    c.Spec.Flight,
		Users:     c.Spec.Users,
		Urgent:    c.Urgent,
		Memo:      c.State.Memo,
		RecheckAt: time.UnixMilli(c.AskedMs),
		CheckedAt: time.UnixMilli(c.State.CheckedMs),
		revision:  c.Spec.Revision,
		demand:    polling.Demand{Watchers: c.Spec.Watchers, StoreItems: c.StoreItems},
		pace:      polling.Pace{Gap: time.Duration(c.State.GapMs) * time.Millisecond, Failures: c.State.Failures},
	}
	if task.CheckedAt.After(now.Add(ClockTolerance)) {
		// The clock has stepped back. The item counts as never checked, or no reading would be newer.
		task.CheckedAt = time.UnixMilli(0)
	}
	return task
}

// Outcome is how a task ended.
type Outcome struct {
	Task Task
	// Began is when the request was sent.
	Began   time.Time
	Finding polling.Finding
	// RetryAt is set when the store refused the check and named a time for the next.
	RetryAt time.Time
	// Due, if set, is the time of the next check, whatever the gap. A failure with a Due is only a wait:
	// it marks the item as failing, but repeats do not lengthen its back-off.
	Due time.Time
	// NearTargets counts the targets close to the item's price.
	NearTargets int
	// Memo is handed to the item's next check. The schedule does not read it.
	Memo []byte
}

// Complete ends the tasks' leases and schedules each item's next check.
// A task that was taken over or removed in the meantime is ignored.
func (s *Schedule) Complete(ctx context.Context, outcomes []Outcome) error {
	plan := s.lastPlan()
	byStore := edits{}
	for _, outcome := range outcomes {
		task := outcome.Task
		task.demand.NearTargets = outcome.NearTargets
		tier := task.demand.Tier()
		pace, due := s.rules.Next(task.pace, polling.Check{
			ItemID:  task.ItemID,
			At:      outcome.Began,
			Finding: outcome.Finding,
			Tier:    tier,
			Urgent:  task.Urgent,
			ColdGap: plan.ColdGap(task.Store),
			RetryAt: outcome.RetryAt,
		})
		if !outcome.Due.IsZero() {
			due = outcome.Due
			pace.Failures = min(pace.Failures, max(task.pace.Failures, 1))
		}
		encoded, err := json.Marshal(state{
			CheckedMs: outcome.Began.UnixMilli(),
			GapMs:     pace.Gap.Milliseconds(),
			Failures:  pace.Failures,
			Memo:      outcome.Memo,
			Revision:  task.revision,
		})
		if err != nil {
			return fmt.Errorf("encode the state of item %d: %w", task.ItemID, err)
		}
		// Rounded up, since a check a moment before its phase would count as a whole gap late.
		dueMs := ceilMilli(due)
		goesFirst := plan.GoesFirst(task.Store, tier)
		byStore.add(task.Store, task.ItemID, task.token, encoded, dueMs, int(tier), goesFirst)
	}
	return s.apply(ctx, completeScript, byStore)
}

// Release returns tasks to the front of their queues, unchecked.
func (s *Schedule) Release(ctx context.Context, tasks []Task) error {
	byStore := edits{}
	for _, task := range tasks {
		byStore.add(task.Store, task.ItemID, task.token)
	}
	return s.apply(ctx, releaseScript, byStore)
}

// ReleaseOwned releases every task that a worker has leased. Call it only while that worker checks nothing:
// once it has stopped, or as it starts again after a crash.
func (s *Schedule) ReleaseOwned(ctx context.Context, owner string) error {
	stores, err := s.StoreNames(ctx, "", math.MaxInt)
	if err != nil {
		return err
	}
	byStore := edits{}
	for _, store := range stores {
		byStore.add(store, owner)
	}
	return s.apply(ctx, releaseOwnedScript, byStore)
}
