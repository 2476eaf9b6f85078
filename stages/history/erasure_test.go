package history

import (
	"testing"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func TestADeletedUsersRowsAreErased(t *testing.T) {
	f := newFixture(t)
	p := f.start()
	deliver := func(id uint64) {
		for _, userID := range []uint64{1, 2} {
			alert := &schemas.Alert{Id: id, UserId: userID, Item: kettle, DecidedAtMs: march(1).UnixMilli()}
			_, err := pipeline.Deliveries.Publish(t.Context(), p,
				&schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: &schemas.Outcome{Alert: alert, Disposition: schemas.Disposition_DISPOSITION_SENT}}},
				&schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Attempt{Attempt: &schemas.Attempt{MessageId: id, UserId: userID}}})
			f.must(err)
		}
	}
	const rows = "SELECT user_id, count() FROM (SELECT user_id FROM notifications UNION ALL SELECT user_id FROM delivery_attempts) GROUP BY user_id ORDER BY user_id"
	deliver(1)
	f.eventually(rows, "1 2", "2 2")
	_, err := pipeline.Users.Publish(t.Context(), p, &schemas.UserEvent{Event: &schemas.UserEvent_User{User: &schemas.User{Id: 1, Deleted: true}}})
	f.must(err)
	f.eventually(rows, "2 2")
	deliver(2) // Outcomes that were still on their way.
	f.eventually(rows, "2 4")
}
