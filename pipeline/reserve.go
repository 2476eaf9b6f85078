package pipeline

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
)

// Reserve tells the broker that a stage will read this topic, for a stage that cannot start yet. Its lag then shows,
// and the embedded broker keeps the records for it. A stage that has already read something is left alone.
// The broker refuses if another process is running the stage.
func (t Topic[E]) Reserve(ctx context.Context, p *Pipeline, stage string) error {
	commits, err := p.commits(ctx, stage, t.name)
	if err != nil {
		return err
	}
	var starts kadm.Offsets
	for id, committed := range commits {
		if committed > 0 {
			return nil
		}
		starts.AddOffset(p.opts.TopicPrefix+t.name, id, 0, -1)
	}
	if err := p.admin.CommitAllOffsets(ctx, p.group(stage), starts); err != nil {
		return fmt.Errorf("reserve %s for stage %s: %w", t.name, stage, err)
	}
	return nil
}
