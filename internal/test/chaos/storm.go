package chaos

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	// wavePeriod leaves a lull after each wave's faults, so that the next wave has work to interrupt.
	wavePeriod = 22 * time.Second
	// shortestLull is what is left of the lull when the wave or its damage took long.
	shortestLull = 6 * time.Second
)

// storm injects the faults wave by wave, and ends the first waves with one damage each.
// Producing, the webhook and the mail server are flaky until the last lull has passed.
func (r *run) storm(ctx context.Context, damages []damage) error {
	if err := os.WriteFile(r.stack.stormFile(), nil, 0o600); err != nil {
		return err
	}
	defer os.Remove(r.stack.stormFile())
	r.world.flaky.Store(true)
	defer r.world.flaky.Store(false)

	faults := plan(r.Seed, r.Faults, r.stack.targets)
	waves := slices.Collect(slices.Chunk(faults, waveSize))
	damages = damages[:min(len(damages), len(waves))]
	for i, wave := range waves {
		began := time.Now()
		var err error
		if i < len(damages) {
			err = r.waveWithDamage(ctx, wave, damages[i])
		} else {
			err = r.wave(ctx, wave)
		}
		if err != nil {
			return err
		}
		if err := retry.Sleep(ctx, max(wavePeriod-time.Since(began), shortestLull)); err != nil {
			return err
		}
	}

	counts := map[kind]int{}
	for _, f := range faults {
		counts[f.kind]++
	}
	r.say("faults: %d kills, %d pauses, %d clean exits, %d full volumes; damaged %d times",
		counts[kill], counts[pause], counts[leave], counts[fill], len(damages))
	return nil
}

// wave returns when all of its faults are over.
func (r *run) wave(ctx context.Context, faults []fault) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return forEach(faults, func(f fault) error {
		if err := retry.Sleep(ctx, f.at); err != nil {
			return err
		}
		r.say("%s %s", f.kind, f.target.name)
		if err := f.inject(ctx); err != nil {
			return fmt.Errorf("%s %s: %w", f.kind, f.target.name, err)
		}
		return nil
	})
}

// waveWithDamage also changes accounts at the last moment, since those are the writes that damage destroys first.
func (r *run) waveWithDamage(ctx context.Context, faults []fault, d damage) error {
	ctx, cancel := context.WithTimeout(ctx, 2*stepTimeout)
	defer cancel()
	token, err := r.world.issueToken(ctx)
	if err != nil {
		return fmt.Errorf("before %s: %w", d.name, err)
	}
	harm, err := d.prepare(ctx, r.stack)
	if err != nil {
		return fmt.Errorf("before %s: %w", d.name, err)
	}
	if err := r.wave(ctx, faults); err != nil {
		return err
	}
	if d.atRest {
		resume, err := r.drain(ctx)
		if err != nil {
			return fmt.Errorf("before %s: %w", d.name, err)
		}
		defer resume()
	}
	if err := r.world.changeAccounts(ctx, token); err != nil {
		return fmt.Errorf("before %s: %w", d.name, err)
	}

	r.say("damage: %s", d.name)
	if d.outage {
		err = r.stack.whileDown(ctx, harm)
	} else {
		err = r.stack.engine(d.engine).killAfter(ctx, harm)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.name, err)
	}
	return nil
}

// drain freezes every price until resume is called, and waits until the stack has finished with them all.
// After a failure they stay frozen, so that the evidence shows nothing that is merely on its way.
func (r *run) drain(ctx context.Context) (resume func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	resume, err = r.world.freezePrices(ctx)
	if err != nil {
		return nil, fmt.Errorf("some items could not finish their move: %w", err)
	}
	return resume, r.judge.awaitClean(ctx)
}
