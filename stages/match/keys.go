package match

import (
	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/schemas"
)

// timerKey is a letter for its kind, a subject id, and a watch or a time.
type timerKey string

const (
	watchTimer = "w"
	walkTimer  = "s"
)

func watchKey(ref catalog.Ref, kind schemas.AlertKind) timerKey {
	return timerKey(watchTimer + ident.Pack(ref.SubjectID) + toldKey(ref.WatchID, kind))
}

func matchWalkKey(subject uint64) timerKey { return explainWalkKey(subject, 0) }

func explainWalkKey(subject uint64, observedAtMs int64) timerKey {
	return timerKey(walkTimer + ident.Pack(subject, uint64(observedAtMs)))
}

func (k timerKey) isWalk() bool    { return k[:1] == walkTimer }
func (k timerKey) subject() uint64 { return ident.Unpack(string(k[1:]), 0) }

func (k timerKey) ref() catalog.Ref {
	return catalog.Ref{SubjectID: k.subject(), WatchID: ident.Unpack(string(k[1:]), 1)}
}

var alertKinds = [...]schemas.AlertKind{
	schemas.AlertKind_ALERT_KIND_PRICE_DROP, schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK, schemas.AlertKind_ALERT_KIND_WATCH_FAILING,
}

func toldKey(watchID uint64, kind schemas.AlertKind) string {
	return ident.Pack(watchID) + string(rune(kind))
}
