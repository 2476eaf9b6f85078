package app

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/view/notice"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// maxDetailBytes is the length at which a notice's detail starts afresh.
// An engine that is damaged at every start must not make the notice too long to send.
const maxDetailBytes = 1_000

// repairNotices queues notices of repairs until they can be published to the admins.
type repairNotices struct {
	engines *engine.Engines
	// pending holds the detail of each notice by its subject, which names a folder.
	pending map[string]string
}

func newRepairNotices(engines *engine.Engines) *repairNotices {
	return &repairNotices{engines: engines, pending: map[string]string{}}
}

// add appends detail to the notice about an engine's folder. Without an engine, it is about the whole data folder.
func (n *repairNotices) add(repaired engine.Name, detail string) {
	subject := "the data folder"
	if repaired != "" {
		subject = "the " + string(repaired) + " folder"
	}
	if earlier := n.pending[subject]; earlier != "" && len(earlier) < maxDetailBytes {
		detail = earlier + " " + detail
	}
	n.pending[subject] = detail
}

// collectFileRepairs queues the repairs that the engines have made to their own files since the last call.
func (n *repairNotices) collectFileRepairs() {
	for _, repair := range n.engines.TakeRepairs() {
		n.add(repair.Engine, repair.String())
	}
}

func (n *repairNotices) isEmpty() bool { return len(n.pending) == 0 }

// publish sends every queued notice. Those that fail stay in the queue.
func (n *repairNotices) publish(ctx context.Context, p *pipeline.Pipeline) error {
	n.collectFileRepairs()
	for subject, detail := range n.pending {
		repaired := notice.Notice{
			Kind:    schemas.AlertKind_ALERT_KIND_REPAIRED,
			Subject: subject,
			Detail:  detail,
			At:      time.Now(),
		}
		if err := repaired.Publish(ctx, p); err != nil {
			return err
		}
		delete(n.pending, subject)
	}
	return nil
}
