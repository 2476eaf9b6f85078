package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// step is one record on the way from a price to a user.
type step struct {
	topic string
	pipeline.Position
	atMs int64
	// watchID is zero for a record about the price itself.
	watchID uint64
	text    string
}

// tracer has the steps of each price, topic by topic.
type tracer struct {
	steps map[cents][]step
	// messages has the alerts of each message, which its attempts do not name.
	messages map[uint64][]*schemas.Alert
}

// writeTraces follows each notification that was lost, false or repeated through the topics.
// The last step of a lost one is where it stopped, and gives the stage's reason if it had one.
func (r *run) writeTraces(ctx context.Context, out io.Writer, found comparison) error {
	p, disconnect, err := connect.Pipeline(ctx, r.stack.config, connect.Process{})
	if err != nil {
		return err
	}
	defer disconnect()
	t := &tracer{steps: map[cents][]step{}, messages: map[uint64][]*schemas.Alert{}}
	err = errors.Join(
		replay(ctx, p, pipeline.Observations, t.observation),
		replay(ctx, p, pipeline.Changes, t.change),
		replay(ctx, p, pipeline.Prices, t.price),
		replay(ctx, p, pipeline.Alerts, t.alert),
		replay(ctx, p, pipeline.Deliveries, t.delivery),
	)
	var lines []string
	for _, violation := range slices.Compact(found.violations()) {
		if d, ok := dropIn(violation); ok {
			id := found.want.watches[d.watch()]
			lines = append(lines, fmt.Sprintf("%s, watch %s", violation, id))
			lines = append(lines, t.trace(d.price, id)...)
		}
	}
	return errors.Join(err, writeLines(out, lines))
}

// dropIn gives the drop that a violation is about, if it is about one.
func dropIn(violation string) (d drop, ok bool) {
	_, subject, _ := strings.Cut(violation, ": ")
	var dollars float64
	_, err := fmt.Sscanf(subject, "user %d at %f", &d.owner, &dollars)
	d.price = centsOf(dollars)
	return d, err == nil
}

func replay[E proto.Message](
	ctx context.Context, p *pipeline.Pipeline, topic pipeline.Topic[E], note func(step, E),
) error {
	return topic.Replay(ctx, p, pipeline.AtEnd(), func(records []pipeline.Record[E]) error {
		for _, record := range records {
			note(step{topic: topic.Name(), Position: record.Position}, record.Event)
		}
		return nil
	})
}

// trace gives the steps of a price, and those of one watch at that price.
func (t *tracer) trace(price cents, watchID string) (lines []string) {
	for _, s := range t.steps[price] {
		if s.watchID == 0 || ident.Format(s.watchID) == watchID {
			at := time.UnixMilli(s.atMs).Format("15:04:05.000")
			lines = append(lines, fmt.Sprintf("  %s %s %d@%d %s", at, s.topic, s.Partition, s.Offset, s.text))
		}
	}
	return append(lines, "")
}

func (t *tracer) add(offer *schemas.Offer, s step, atMs int64, format string, args ...any) {
	price := cents(offer.GetPrice().GetMinor())
	s.atMs, s.text = atMs, fmt.Sprintf(format, args...)
	t.steps[price] = append(t.steps[price], s)
}

// observation notes only the first reading of a price, as a polled one is read every second.
func (t *tracer) observation(s step, observation *schemas.Observation) {
	if offer := observation.GetOffer(); t.steps[cents(offer.GetPrice().GetMinor())] == nil {
		t.add(offer, s, observation.GetObservedAtMs(), "first read")
	}
}

func (t *tracer) change(s step, event *schemas.ChangeEvent) {
	observation := event.GetChange().GetObservation()
	t.add(observation.GetOffer(), s, observation.GetObservedAtMs(), "late: %t", event.GetChange().GetLate())
}

func (t *tracer) price(s step, event *schemas.PriceEvent) {
	price := event.GetPrice()
	t.add(price.GetOffer(), s, price.GetDecidedAtMs(), "%s %s", enum.Name(price.GetVerdict()), price.GetReason())
}

func (t *tracer) alert(s step, alert *schemas.Alert) {
	t.addAlert(alert, s, alert.GetDecidedAtMs(), alert.GetReason())
}

func (t *tracer) addAlert(alert *schemas.Alert, s step, atMs int64, text string) {
	s.watchID = alert.GetWatchId()
	t.add(alert.GetOffer(), s, atMs, "notification %d: %s", alert.GetId(), text)
}

func (t *tracer) delivery(s step, event *schemas.DeliveryEvent) {
	if outcome := event.GetOutcome(); outcome != nil {
		text := enum.Name(outcome.GetDisposition()) + " " + outcome.GetReason()
		t.addAlert(outcome.GetAlert(), s, outcome.GetAtMs(), text)
	}
	if message := event.GetMessage(); message != nil {
		t.messages[message.GetId()] = message.GetAlerts()
		for _, alert := range message.GetAlerts() {
			t.addAlert(alert, s, message.GetCreatedAtMs(), fmt.Sprint("in message ", message.GetId()))
		}
	}
	attempt := event.GetAttempt()
	for _, alert := range t.messages[attempt.GetMessageId()] {
		result := enum.Name(attempt.GetResult())
		text := fmt.Sprintf("attempt %d: %s %s", attempt.GetNumber(), result, attempt.GetCause())
		t.addAlert(alert, s, attempt.GetAtMs(), text)
	}
}
