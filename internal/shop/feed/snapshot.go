package feed

import (
	"time"
)

// Attempt describes the last attempt to download a store's feed.
type Attempt struct {
	Source Source `json:"source"`
	// At is when the attempt began, so no entry is older.
	At time.Time `json:"at"`
	// NextAllowedAt is the earliest time for the next attempt.
	NextAllowedAt time.Time  `json:"rest"`
	Failed        bool       `json:"failed,omitempty"`
	Validators    Validators `json:"validators"`
}

// Snapshot is the result of a download, with an entry for each item that was watched at the time.
// An item that the feed lacks has the zero Entry.
type Snapshot struct {
	Attempt
	Entries map[uint64]Entry
}

// ChangedSince lists the items whose price or stock differs from an earlier snapshot.
func (s Snapshot) ChangedSince(old Snapshot) (itemIDs []uint64) {
	for id, entry := range s.Entries {
		was, covered := old.Entries[id]
		onSale, _ := inSaleWindow(entry.Window, s.At)
		wasOnSale, _ := inSaleWindow(was.Window, old.At)
		if covered && (entry.Terms != was.Terms || entry.Stock != was.Stock || onSale != wasOnSale) {
			itemIDs = append(itemIDs, id)
		}
	}
	return itemIDs
}
