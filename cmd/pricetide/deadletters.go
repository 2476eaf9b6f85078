package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/pricetide/pricetide/internal/base/deadletter"
	"github.com/pricetide/pricetide/internal/base/topics"
)

type deadLettersCommand struct {
	stackFlags

	Replay replayCommand `cmd:"" help:"Hand each dead letter back to the stage that set it aside. It is safe to run again."`
}

type replayCommand struct {
	Stage  string `placeholder:"NAME" help:"Replay only the letters whose stage header is this."`
	DryRun bool   `help:"Count the letters, and replay none."`
}

func (c *replayCommand) Run(ctx context.Context, parent *deadLettersCommand) error {
	_, p, disconnect, err := parent.connect(ctx)
	if err != nil {
		return err
	}
	defer disconnect()
	opts := deadletter.ReplayOptions{Stage: c.Stage, DryRun: c.DryRun}
	counts, err := deadletter.Replay(ctx, topics.Of(p), p.Redis(), opts)
	if err != nil {
		return fmt.Errorf("%w (%d were replayed; running it again goes on from there)", err, counts.Replayed)
	}
	if c.Stage != "" && counts == (deadletter.ReplayCounts{}) {
		const hint = "`pricetide tail dead-letters` shows each one's stage"
		return fmt.Errorf("no dead letter is from a stage named %q: %s", c.Stage, hint)
	}
	_, err = fmt.Print(c.summary(counts))
	return err
}

func (c *replayCommand) summary(counts deadletter.ReplayCounts) string {
	var text strings.Builder
	verb := "replayed"
	if c.DryRun {
		verb = "to replay"
	}
	fmt.Fprintf(&text, "Dead letters %s: %d\n", verb, counts.Replayed)
	leftOut := func(count int, why string) {
		if count > 0 {
			fmt.Fprintf(&text, "Left out, as %s: %d\n", why, count)
		}
	}
	leftOut(counts.Earlier, "they were replayed before")
	leftOut(counts.Superseded, "later records have replaced them")
	leftOut(counts.Unusable, "they are not valid events (`pricetide tail dead-letters` shows why)")
	return text.String()
}
