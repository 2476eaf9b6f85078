package match

import (
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/schemas"
)

// timerKey is a letter for its kind, a subject id, and a watch or a reading if it has one.
type timerKey string

const (
	watchTimer = "w"
	walkTimer  = "s"
	pruneTimer = "p"
)

func watchKey(ref catalog.Ref, kind schemas.AlertKind) timerKey {
	return timerKey(watchTimer + ident.Pack(ref.SubjectID) + latest.AlertLogKey(ref.WatchID, kind))
}

func matchWalkKey(subject uint64) timerKey { return timerKey(walkTimer + ident.Pack(subject)) }

func explainWalkKey(price *schemas.Price) timerKey {
	item := price.GetItem()
	return timerKey(walkTimer + ident.Pack(item.SubjectID(), item.GetId(), uint64(price.GetObservedAtMs())))
}

func pruneKey(route uint64) timerKey { return timerKey(pruneTimer + ident.Pack(route)) }

func (k timerKey) kind() string    { return string(k[:1]) }
func (k timerKey) subject() uint64 { return ident.Unpack(string(k[1:]), 0) }

func (k timerKey) ref() catalog.Ref {
	return catalog.Ref{SubjectID: k.subject(), WatchID: ident.Unpack(string(k[1:]), 1)}
}

const (
	drop    = schemas.AlertKind_ALERT_KIND_PRICE_DROP
	restock = schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK
	upgrade = schemas.AlertKind_ALERT_KIND_BETTER_CLASS
	failure = schemas.AlertKind_ALERT_KIND_WATCH_FAILING
)

var alertKinds = [...]schemas.AlertKind{drop, restock, upgrade, failure}
