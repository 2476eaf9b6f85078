package index_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/schemas"
)

func TestAFlightWatchIsDeletedThirtyDaysAfterItExpires(t *testing.T) {
	s := newStack(t)
	s.start()
	route := fare.NewRoute(fare.Legs("LIS", "FCO", false), schemas.Cabin_CABIN_ECONOMY, 1)
	expired := func(id uint64, ago time.Duration) *schemas.Watch {
		return &schemas.Watch{
			Id: id, UserId: userID, Item: fare.Subject(route), Dates: []*schemas.DayRange{{First: 1, Last: 2}}, ExpiresAtMs: time.Now().Add(-ago).UnixMilli(),
		}
	}
	const day = 24 * time.Hour
	s.publish(expired(1, 31*day), expired(2, 30*day-time.Second), expired(3, 29*day))
	enginetest.Eventually(s, func() error {
		left, _, err := s.view.FlightWatches(t.Context(), userID, "", 0)
		if len(left) != 1 || left[0].GetId() != 3 {
			return fmt.Errorf("left %v, want only watch 3", left)
		}
		return err
	})
}
