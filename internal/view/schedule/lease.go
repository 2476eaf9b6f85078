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
	"github.com/pricetide/pricetide/schemas"
)

// Task is a leased check of one item. Complete or Release ends the lease.
type Task struct {
	Store  string
	ItemID uint64
	URL    string
	// Selector, if set, is the only place on the page where the price may be read.
	Selector string
	// Flight is set for a route to search or, if it has days, a fare to confirm.
	Flight *schemas.Flight
	// Users are some of those who watch the item.
	Users []User
	// Urgent is set when the check answers a Recheck.
	Urgent bool
	// Asked is the time that the Recheck named. No earlier reading answers it.
	Asked time.Time
	// Checked is when the item's last check began.
	Checked time.Time
	// Memo is what the item's last check left for this one.
	Memo []byte
	// Expires is when another worker may take the task over.
	Expires time.Time
	// PageGap is how often most of the store's items are checked.
	PageGap time.Duration

	token    string
	revision string
	demand   polling.Demand
	pace     polling.Pace
}

// token fences a lease: only the claim that wrote it can end the lease.
type token struct {
	Owner     string `json:"owner"`
	ClaimedMs int64  `json:"claimed"`
	Nonce     string `json:"nonce"`
}

// state is what Complete knows about an item.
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

// Job is the tasks that one request serves: all the items at one link, or one flight.
// The first is the one whose turn it was.
type Job []Task

// Claim asks for up to Limit of a store's due jobs.
type Claim struct {
	Store string
	// Owner names the worker for ReleaseOwned.
	Owner string
	Limit int
}

// Claim leases due jobs: rechecks first, then each user's longest overdue in turn.
func (s *Schedule) Claim(ctx context.Context, now time.Time, claim Claim) ([]Job, error) {
	fence, err := json.Marshal(token{Owner: claim.Owner, ClaimedMs: now.UnixMilli(), Nonce: rand.Text()})
	if err != nil {
		return nil, fmt.Errorf("encode a lease: %w", err)
	}
	expires := now.Add(s.rules.Lease)
	keys := queueKeys(claim.Store)
	reply, err := claimScript.Run(ctx, s.redis, keys, now.UnixMilli(), expires.UnixMilli(), fence, claim.Limit).Text()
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
	jobs := make([]Job, len(requests))
	for i, items := range requests {
		for _, item := range items {
			task := item.task(now)
			task.Store, task.Expires, task.token = claim.Store, expires, string(fence)
			task.PageGap = s.rules.Cap(polling.Demand{StoreItems: item.StoreItems}.Tier(), s.lastPlan().ColdGap(claim.Store))
			jobs[i] = append(jobs[i], task)
		}
	}
	return jobs, nil
}

func (c claimed) task(now time.Time) Task {
	task := Task{
		ItemID:   c.ItemID,
		URL:      c.Spec.URL,
		Selector: c.Spec.Selector,
		Flight:   c.Spec.Flight,
		Users:    c.Spec.Users,
		Urgent:   c.Urgent,
		Memo:     c.State.Memo,
		Asked:    time.UnixMilli(c.AskedMs),
		Checked:  time.UnixMilli(c.State.CheckedMs),
		revision: c.Spec.Revision,
		demand:   polling.Demand{Watchers: c.Spec.Watchers, StoreItems: c.StoreItems},
		pace:     polling.Pace{Gap: time.Duration(c.State.GapMs) * time.Millisecond, Failures: c.State.Failures},
	}
	if task.Checked.After(now.Add(ClockTolerance)) {
		task.Checked = time.UnixMilli(0) // The clock has stepped back, and no reading would count as newer.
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
	// Due, if set, is the next check, whatever the gap. A failure with it is a wait, and does not add to the failures.
	Due time.Time
	// NearTargets counts the targets close to the item's price.
	NearTargets int
	// Memo is handed to the item's next check. The schedule does not read it.
	Memo []byte
}

// Complete schedules each item's next check. A task that was taken over or
// removed in the meantime is ignored.
func (s *Schedule) Complete(ctx context.Context, outcomes []Outcome) error {
	byStore, plan := edits{}, s.lastPlan()
	for _, outcome := range outcomes {
		task := outcome.Task
		task.demand.NearTargets = outcome.NearTargets
		tier := task.demand.Tier()
		pace, due := s.rules.Next(task.pace, polling.Check{
			ItemID: task.ItemID, At: outcome.Began, Finding: outcome.Finding, Tier: tier, Urgent: task.Urgent,
			ColdGap: plan.ColdGap(task.Store), RetryAt: outcome.RetryAt,
		})
		if !outcome.Due.IsZero() {
			due, pace.Failures = outcome.Due, min(pace.Failures, max(task.pace.Failures, 1))
		}
		encoded, err := json.Marshal(state{CheckedMs: outcome.Began.UnixMilli(), GapMs: pace.Gap.Milliseconds(), Failures: pace.Failures, Memo: outcome.Memo, Revision: task.revision})
		if err != nil {
			return fmt.Errorf("encode the state of item %d: %w", task.ItemID, err)
		}
		// Rounded up: a check a moment before its phase would count as a whole gap late.
		byStore.add(task.Store, task.ItemID, task.token, encoded, due.Add(time.Millisecond-1).UnixMilli(), int(tier),
			plan.GoesFirst(task.Store, tier))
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

// ReleaseOwned releases every task of a worker that is not checking any: one
// that has stopped, or is starting again after a crash.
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
