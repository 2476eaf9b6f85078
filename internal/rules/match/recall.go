package match

import (
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// Recall is Apply for a replay, whose oldest word of an item may be that its price still stands.
func (r Rules) Recall(standing *state.Standing, price *schemas.Price) {
	if standing.GetCurrent() == nil && price.GetVerdict() == schemas.Verdict_VERDICT_STANDING {
		r.quote(standing, price)
	}
	r.Apply(standing, price)
}

// RecallAlert brings back what a watch was told. Alerts must come in the order in which they were decided.
func RecallAlert(told *state.Told, alert *schemas.Alert, withdrawn bool) {
	telling := &state.Telling{
		AlertId: alert.GetId(), Price: alert.GetOffer().GetPrice(), SinceMs: alert.GetObservedAtMs(),
		ToldAtMs: alert.GetDecidedAtMs(), BeforeMinor: alert.GetPreviousPrice().GetMinor(),
	}
	if alert.GetItem().GetFlight() != nil {
		telling.ItemId = alert.GetItem().GetId()
	}
	if told.Tellings = append(told.Tellings, telling); withdrawn {
		Withdraw(told, alert.GetId())
	}
	told.Tellings = told.Tellings[max(len(told.Tellings)-maxTellings, 0):]
}
