package restore

import (
	"maps"
	"slices"
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

func TestAMessageThatEndedWithoutItsOutcomesIsHandedBack(t *testing.T) {
	first, second := &schemas.Alert{Id: 1}, &schemas.Alert{Id: 2}
	message := &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Message{
		Message: &schemas.Message{Id: 7, Alerts: []*schemas.Alert{first, second}},
	}}
	attempt := &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Attempt{
		Attempt: &schemas.Attempt{MessageId: 7, Number: 1, Result: schemas.Result_RESULT_SENT},
	}}
	sent := func(alert *schemas.Alert) *schemas.DeliveryEvent {
		outcome := &schemas.Outcome{Alert: alert, Disposition: schemas.Disposition_DISPOSITION_SENT}
		return &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: outcome}}
	}
	type events = []*schemas.DeliveryEvent
	for name, test := range map[string]struct {
		events events
		want   []uint64
	}{
		"still open":             {events{message}, nil},
		"no outcome":             {events{message, attempt}, []uint64{7}},
		"one outcome of two":     {events{message, attempt, sent(first)}, []uint64{7}},
		"both outcomes":          {events{message, attempt, sent(first), sent(second)}, nil},
		"the attempt came again": {events{message, attempt, sent(first), sent(second), attempt}, nil},
	} {
		l := newLedger()
		for _, event := range test.events {
			l.record(event)
		}
		if got := slices.Collect(maps.Keys(l.endings())); !slices.Equal(got, test.want) {
			t.Errorf("%s: the messages %v are handed back, want %v", name, got, test.want)
		}
	}
}
