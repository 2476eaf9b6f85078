package match

import (
	"math"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// RecallAlert brings back what a watch was told. Alerts must come in the order in which they were decided.
func RecallAlert(told *state.Told, alert *schemas.Alert, withdrawn bool) {
	telling := &state.Telling{
		AlertId: alert.GetId(), Price: alert.GetOffer().GetPrice(), SinceMs: alert.GetObservedAtMs(),
		ToldAtMs: alert.GetDecidedAtMs(), BeforeMinor: alert.GetPreviousPrice().GetMinor(),
		// Which steps of the clock came after it is unknown. Moving it back too far could repeat it, so it stays.
		ClockShiftMs: math.MaxInt64,
	}
	if alert.GetItem().GetFlight() != nil {
		telling.ItemId = alert.GetItem().GetId()
	}
	if told.Tellings = append(told.Tellings, telling); withdrawn {
		Withdraw(told, alert.GetId())
	}
	told.Tellings = told.Tellings[max(len(told.Tellings)-maxTellings, 0):]
}
