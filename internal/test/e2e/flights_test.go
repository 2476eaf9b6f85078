package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// flights is a stack with no provider, whose fares an admin pushes.
type flights struct {
	*stack
	admin *user
	// clock is the time of the last reading. It starts in the past, so that days can pass in no time.
	clock time.Time
}

func startFlights(t *testing.T) *flights {
	t.Helper()
	s := startStack(t, strings.Replace(hasty, "confirm_after: 1s", "fare_confirm_after: 1s", 1))
	return &flights{stack: s, admin: s.addUser("operator", "--admin"), clock: time.Now().Add(-time.Hour)}
}

func june(day int) string { return fmt.Sprintf("%d-06-%02d", time.Now().Year()+1, day) }

func (u *user) watchFlight(destination string, first, last int, more object) string {
	u.stack.t.Helper()
	body := object{"origin": "LIS", "destination": destination, "departure_date_start": june(first), "departure_date_end": june(last)}
	maps.Copy(body, more)
	id, _ := u.call(http.MethodPost, "/v1/alerts", body)["alert_id"].(string)
	return id
}

// push sends one reading of a fare, ten seconds after the last of any.
func (f *flights) push(destination string, day, price int, more object) {
	f.t.Helper()
	f.clock = f.clock.Add(10 * time.Second)
	row := object{
		"observed_at": f.clock.Format(time.RFC3339), "origin": "LIS", "destination": destination, "departure_date": june(day),
		"cabin": "economy", "carrier": "ZZ", "price": price, "currency": "USD",
	}
	maps.Copy(row, more)
	f.admin.call(http.MethodPost, "/v1/observations", []object{row})
}

func (f *flights) confirm(destination string, day, price int, more object) {
	f.t.Helper()
	f.push(destination, day, price, more)
	f.push(destination, day, price, more)
}

func TestAFareTellsOnlyTheWatchesOfItsDate(t *testing.T) {
	t.Parallel()
	f := startFlights(t)
	early, late := f.addUser("early"), f.addUser("late")
	early.watchFlight("FCO", 1, 7, object{"max_price": 250})
	early.watchFlight("FCO", 1, 7, object{"max_price": 250, "cabin_class": "business"})
	lateID := late.watchFlight("FCO", 3, 10, object{"max_price": 250})
	for day := 1; day <= 10; day++ {
		f.confirm("FCO", day, 300+day, nil)
	}

	f.push("FCO", 5, 99, nil) // A ghost: gone when it is looked at again.
	f.push("FCO", 5, 305, nil)
	f.confirm("FCO", 4, 120, object{"seats_left": 1})
	f.confirm("FCO", 9, 199, nil)
	eventually(t, "what the later watch heard", []string{"199.00"}, late.prices)
	eventually(t, "its status", "triggered", func() string { return fmt.Sprint(late.call(http.MethodGet, "/v1/alerts/"+lateID, nil)["status"]) })
	f.awaitColumn("SELECT DISTINCT reason FROM notifications WHERE price < 150 ORDER BY reason", "glitch", "last_seat")

	// The first watch hears of its own date, and by then would have heard of any other.
	f.confirm("FCO", 2, 240, nil)
	eventually(t, "what the earlier watch heard", []string{"240.00"}, early.prices)

	f.push("FCO", 9, 309, nil)
	f.awaitColumn("SELECT DISTINCT price FROM fare_changes WHERE price < 300 ORDER BY price", "120", "240")
}

func TestAFlightWithNoMaximumFiresOnEachTrigger(t *testing.T) {
	t.Parallel()
	f := startFlights(t)
	traveller, now := f.addUser("traveller"), f.clock
	const day = 24 * time.Hour
	for _, route := range []struct {
		destination string
		// past holds a price for 20 days ago, and one for 10.
		past  [2]int
		price int
	}{
		{"LOW", [2]int{200, 200}, 190},
		{"AVG", [2]int{150, 200}, 170},
		{"BIG", [2]int{500, 900}, 840},
	} {
		traveller.watchFlight(route.destination, 1, 7, nil)
		for i, price := range route.past {
			f.clock = now.Add(time.Duration(i-2) * 10 * day)
			f.confirm(route.destination, 3, price, nil)
		}
		f.clock = now
		f.confirm(route.destination, 3, route.price, nil)
	}
	eventually(t, "prices told", []string{"170.00", "190.00", "840.00"}, func() []string { return slices.Sorted(slices.Values(traveller.prices())) })
	f.awaitColumn("SELECT reason FROM notifications WHERE status = 'sent' ORDER BY price", "below_7_day_mean", "new_30_day_low", "big_drop")
}
