package notify

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
	"github.com/pricetide/pricetide/stages/match"
)

// reviewTurns checks the messages that are retried, or go out late, against how things stand now.
func (s *sender) reviewTurns(ctx context.Context, batch *deliveryBatch, turns []*turn) error {
	var (
		due        []*turn
		alerts     []*schemas.Alert
		digestKeys []string
	)
	for _, t := range turns {
		if message := t.job.GetMessage(); t.hasChannel() && !t.isInDoubt() && rules.NeedsReview(t.job, batch.Now) {
			due = append(due, t)
			alerts = append(alerts, message.GetAlerts()...)
			digestKeys = append(digestKeys, rules.DigestKey(message.GetUserId(), message.GetCreatedAtMs()))
		}
	}
	if len(due) == 0 {
		return nil
	}
	factsOf, err := s.loadRetryFacts(ctx, alerts)
	if err != nil {
		return err
	}
	digests, err := Digests.Load(ctx, batch.Tx, digestKeys)
	if err != nil {
		return err
	}
	var toCheck []*schemas.Alert
	for i, t := range due {
		t.review = s.rules.ReviewJob(t.job, s.habitsOf(t.recipient.User), func(alert *schemas.Alert) rules.Facts {
			facts := factsOf(alert)
			facts.Unreachable = !rules.GoesTo(facts.Watch, t.to)
			return facts
		}, batch.Now)
		Jobs.Put(batch.Tx, t.key(), t.job)
		toCheck = append(toCheck, t.review.Check...)
		if digest := digests[digestKeys[i]]; digest != nil && t.review.GoesWhole() {
			t.detours = rules.FallbackMessages(digest, t.job, t.recipient.Channels, factsOf)
			Digests.Put(batch.Tx, digestKeys[i], digest)
		}
	}
	return s.recheck(ctx, toCheck, batch.Now)
}

// loadRetryFacts adds what each watch has been told since.
func (s *sender) loadRetryFacts(ctx context.Context, alerts []*schemas.Alert) (func(*schemas.Alert) rules.Facts, error) {
	factsOf, err := s.loadFacts(ctx, alerts)
	if err != nil {
		return nil, err
	}
	lookups, places := make([]pipeline.Lookup, len(alerts)), make(map[uint64]int, len(alerts))
	for i, alert := range alerts {
		lookups[i] = pipeline.Lookup{Route: ident.Format(refOf(alert).SubjectID), Key: toldKeyOf(alert)}
		places[alert.GetId()] = i
	}
	told, err := match.AlertLogs.Peek(ctx, s.p, lookups)
	if err != nil {
		return nil, err
	}
	return func(alert *schemas.Alert) rules.Facts {
		facts := factsOf(alert)
		facts.Told = told[places[alert.GetId()]]
		return facts
	}, nil
}
