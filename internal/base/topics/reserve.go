package topics

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
)

// noLeaderEpoch is Kafka's value for a commit that does not name a leader epoch.
const noLeaderEpoch = -1

// Reserve commits the start of this topic for a stage that cannot run yet. The stage's lag then shows,
// and the embedded broker keeps the records for it. A stage that has already read something is left alone.
// The broker refuses if another process is running the stage.
func (t Topic[E]) Reserve(ctx context.Context, c *Client, stage string) error {
	commits, err := c.Commits(ctx, stage, t.name)
	if err != nil {
		return err
	}
	var starts kadm.Offsets
	for id, committed := range commits {
		if committed > 0 {
			return nil
		}
		starts.AddOffset(c.FullName(t.name), id, 0, noLeaderEpoch)
	}
	if err := c.admin.CommitAllOffsets(ctx, c.Group(stage), starts); err != nil {
		return fmt.Errorf("reserve %s for stage %s: %w", t.name, stage, err)
	}
	return nil
}
