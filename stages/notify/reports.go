package notify

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxReports is how many reports may wait for the broker before the workers have to wait too.
	maxReports = 5_000
	// reportInterval gathers reports into batches under load, since each batch costs the broker a write to disk.
	reportInterval = 50 * time.Millisecond
	// reportLife is how long a reported attempt is remembered if this process never reads the report.
	reportLife = 5 * time.Minute
)

func newReport(t task, result channel.Result) *schemas.Attempt {
	report := &schemas.Attempt{
		MessageId:   t.message.GetId(),
		UserId:      t.message.GetUserId(),
		ChannelId:   t.to.GetId(),
		ChannelKind: t.to.GetKind(),
		Number:      t.attempt,
		Result:      result.Result,
		Cause:       result.Cause,
		AtMs:        time.Now().UnixMilli(),
	}
	if !result.RetryAt.IsZero() {
		report.RetryAtMs = result.RetryAt.UnixMilli()
	}
	return report
}

// publishReports publishes all the reports that are waiting, again and again, until the deliverer stops.
func (d *deliverer) publishReports() {
	for first := range d.reports {
		nextAt := time.Now().Add(reportInterval)
		reports := []*schemas.Attempt{first}
		for range len(d.reports) {
			reports = append(reports, <-d.reports)
		}
		d.publish(reports)
		_ = retry.Sleep(d.ctx, time.Until(nextAt)) // The queue must be emptied even after ctx has ended.
	}
}

func (d *deliverer) publish(reports []*schemas.Attempt) {
	events := make([]*schemas.DeliveryEvent, len(reports))
	ids := make([]attemptID, len(reports))
	for i, report := range reports {
		events[i] = attemptEvent(report)
		ids[i] = attemptIDOf(report)
	}
	if _, err := pipeline.Deliveries.Publish(d.ctx, d.p, events...); err != nil {
		d.p.Logger().Warn("attempts could not be recorded, which leaves their messages in doubt", "cause", err)
	}
	for _, id := range ids {
		d.markReported(id)
	}
	time.AfterFunc(reportLife, func() {
		for _, id := range ids {
			d.forget(id)
		}
	})
}
