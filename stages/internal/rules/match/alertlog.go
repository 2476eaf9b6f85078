package match

import (
	"math"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// RestoreAlert brings back what a watch was told. Alerts must come in the order in which they were decided.
func RestoreAlert(told *state.AlertLog, alert *schemas.Alert, withdrawn bool) {
	telling := &state.LoggedAlert{
		AlertId: alert.GetId(), Price: alert.GetOffer().GetPrice(), SinceMs: alert.GetObservedAtMs(),
		AlertedAtMs: alert.GetDecidedAtMs(), BeforeMinor: alert.GetPreviousPrice().GetMinor(),
		// Which steps of the clock came after it is unknown. Moving it back too far could repeat it, so it stays.
		ClockShiftMs: math.MaxInt64,
	}
	if alert.GetItem().GetFlight() != nil {
		telling.ItemId = alert.GetItem().GetId()
	}
	if told.Alerts = append(told.Alerts, telling); withdrawn {
		Withdraw(told, alert.GetId())
	}
	told.Alerts = told.Alerts[max(len(told.Alerts)-maxTellings, 0):]
}
