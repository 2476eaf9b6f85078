package engine

import (
	"fmt"
	"log/slog"
	"sync"
)

// Repair is something that was done to damaged files so that an engine could start.
type Repair struct {
	Engine Name
	// What is a sentence about the damage and the repair.
	What string
	// Copy is the folder that holds what was damaged, or empty.
	Copy string
}

func (r Repair) String() string {
	if r.Copy == "" {
		return r.What
	}
	return fmt.Sprintf("%s A copy of what was damaged is in %s.", r.What, r.Copy)
}

// repairLog logs repairs, and holds the latest until they are taken.
type repairLog struct {
	logger *slog.Logger

	mu      sync.Mutex
	pending []Repair
}

func (l *repairLog) add(repair Repair) {
	const maxPending = 20
	l.logger.Warn("repaired the data folder", "engine", repair.Engine, "repair", repair.What, "copy", repair.Copy)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, repair)
	if len(l.pending) > maxPending {
		l.pending = l.pending[1:]
	}
}

// TakeRepairs returns the repairs that were made since it was last called.
func (e *Engines) TakeRepairs() []Repair {
	l := e.repairs
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.pending
	l.pending = nil
	return taken
}
