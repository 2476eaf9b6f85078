package warehouse

import "time"

// Scope picks a span of time and some stores.
type Scope struct {
	// From is inclusive and To is exclusive. A zero time leaves that end open.
	From, To time.Time
	// Stores keeps only those, unless it is empty.
	Stores []string
	// ItemIDs keeps only the events of those items, unless it is empty.
	ItemIDs []uint64
}

// These conditions, and during, refer to the arguments that Scope.args gives.
const (
	inStores = "(empty($3) OR store IN $3)"
	inItems  = "(empty($4) OR item_id IN $4)"
)

func during(column string) string {
	return column + " >= fromUnixTimestamp64Milli(toInt64($1)) AND " + column + " < fromUnixTimestamp64Milli(toInt64($2))"
}

// args gives the scope as $1 to $4, and last as $5.
func (s Scope) args(last int) []any {
	from, to := HistoryQuery{From: s.From, To: s.To}.bounds()
	return []any{from.UnixMilli(), to.UnixMilli(), s.Stores, s.ItemIDs, last}
}
