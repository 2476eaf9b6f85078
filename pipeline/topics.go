package pipeline

import (
	"cmp"
	"encoding/hex"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// The topics, in the order that work flows through them.
var (
	// Users is compacted and partitioned by user. It holds accounts, tokens and channels.
	Users = Topic[*schemas.UserEvent]{
		name: "users", route: userRoute, key: userKey, deletes: deletesUserKey, validate: validateUserEvent,
	}
	// Watches is compacted, keyed by watch and partitioned by item.
	Watches = Topic[*schemas.Watch]{
		name: "watches", route: watchRoute, key: watchKey, deletes: (*schemas.Watch).GetDeleted, validate: validateWatch,
	}
	// Observations is keyed by item, and by route for fares. It holds the result of every check.
	Observations = Topic[*schemas.Observation]{name: "observations", route: observationRoute, validate: validateObservation}
	// Changes is keyed by store, so that one guard sees all of a store.
	Changes = Topic[*schemas.ChangeEvent]{name: "changes", route: (*schemas.ChangeEvent).StoreName, validate: validateChangeEvent}
	// Prices is keyed as Observations is. It holds the guard's verdicts and imported history.
	Prices = Topic[*schemas.PriceEvent]{name: "prices", route: priceRoute, validate: validatePriceEvent}
	// Alerts is compacted, keyed by watch and kind, and partitioned by user.
	Alerts = Topic[*schemas.Alert]{name: "alerts", route: alertRoute, key: alertKey, validate: validateAlert}
	// Deliveries is keyed by user. It holds messages, attempts and what became of each alert.
	Deliveries = Topic[*schemas.DeliveryEvent]{name: "deliveries", route: deliveryRoute, validate: validateDeliveryEvent}
)

// DeadLetters is the topic of records that a stage could not use. Each keeps its
// key and value, and has the headers stage, topic, partition, offset and cause.
// The offset is -1 for an output that could not be produced.
const DeadLetters = "dead-letters"

func userRoute(e *schemas.UserEvent) string {
	return ident.Format(cmp.Or(e.GetUser().GetId(), e.GetToken().GetUserId(), e.GetChannel().GetUserId()))
}

func userKey(e *schemas.UserEvent) string {
	switch {
	case e.GetToken() != nil:
		return userRoute(e) + "/token/" + hex.EncodeToString(e.GetToken().GetSha256())
	case e.GetChannel() != nil:
		return userRoute(e) + "/channel/" + ident.Format(e.GetChannel().GetId())
	default:
		return userRoute(e)
	}
}

// deletesUserKey is false for a deleted user, whose id stays on record so that the name is never given out again.
func deletesUserKey(e *schemas.UserEvent) bool {
	return e.GetToken().GetDeleted() || e.GetChannel().GetDeleted()
}

func watchRoute(w *schemas.Watch) string { return ident.Format(w.GetItem().GetId()) }

func watchKey(w *schemas.Watch) string { return watchRoute(w) + "/" + ident.Format(w.GetId()) }

func observationRoute(o *schemas.Observation) string { return ident.Format(o.GetItem().SubjectID()) }

func priceRoute(e *schemas.PriceEvent) string {
	if e.GetStore() != nil {
		return e.GetStore().GetStore()
	}
	return ident.Format(cmp.Or(e.GetPrice().GetItem().SubjectID(), e.GetHistory().GetItem().SubjectID(), e.GetRematch().GetSubjectId(),
		e.GetOutage().GetItem().GetId()))
}

func alertRoute(a *schemas.Alert) string { return ident.Format(a.GetUserId()) }

func alertKey(a *schemas.Alert) string {
	if a.GetWatchId() == 0 {
		return alertRoute(a) + "/" + a.GetItem().GetStore() + "/" + enum.Name(a.GetKind())
	}
	return ident.Format(a.GetWatchId()) + "/" + enum.Name(a.GetKind())
}

func deliveryRoute(e *schemas.DeliveryEvent) string {
	return ident.Format(cmp.Or(e.GetOutcome().GetAlert().GetUserId(), e.GetMessage().GetUserId(), e.GetAttempt().GetUserId()))
}
