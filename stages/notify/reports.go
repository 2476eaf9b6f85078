package notify

import (
	"time"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxReports is how many attempts may wait for the broker before the couriers do.
	maxReports = 5_000
	// reportPace gathers reports under load, since each batch costs the broker a write to disk.
	reportPace = 50 * time.Millisecond
	// reportLife is how long a reported attempt is remembered if this process never reads the report.
	reportLife = 5 * time.Minute
)

// report publishes attempts, all that are waiting at a time, until the couriers stop.
func (c *couriers) report() {
	for first := range c.reports {
		paced := time.After(reportPace)
		attempts := []*schemas.Attempt{first}
		for range len(c.reports) {
			attempts = append(attempts, <-c.reports)
		}
		events, ids := make([]*schemas.DeliveryEvent, len(attempts)), make([]errandID, len(attempts))
		for i, attempt := range attempts {
			events[i], ids[i] = &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Attempt{Attempt: attempt}}, errandID{attempt.GetMessageId(), attempt.GetNumber()}
		}
		if _, err := pipeline.Deliveries.Publish(c.ctx, c.p, events...); err != nil {
			c.p.Logger().Warn("attempts could not be recorded, which leaves their messages in doubt", "cause", err)
		}
		for _, id := range ids {
			c.reported(id)
		}
		time.AfterFunc(reportLife, func() {
			for _, id := range ids {
				c.forget(id)
			}
		})
		<-paced
	}
}
