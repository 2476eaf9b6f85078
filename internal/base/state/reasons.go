package state

// These two of the guard's reasons are also read by the writer of history. The rest are with the guard's rules.
const (
	// ReasonStorePaused is why a reading is quarantined.
	ReasonStorePaused = "store_paused"
	// ReasonOperator is given when an operator pauses or resumes a store, and for the quarantined readings that the
	// operator accepts or discards.
	ReasonOperator = "operator"
)
