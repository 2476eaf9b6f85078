package sim

import (
	"cmp"
	"container/heap"
	"slices"
)

// timers holds at most one time for each id, like a Redis sorted set. Ties go to the lowest id.
type timers struct {
	// due is a heap.
	due []timer
	// places holds one more than each id's index in due, so that zero means no timer.
	// Sets of timers with no id in common may share it.
	places []int32
}

type timer struct {
	at moment
	id int
}

func (t timer) compare(other timer) int {
	if t.at == other.at {
		return t.id - other.id
	}
	return cmp.Compare(t.at, other.at)
}

func newTimers(ids int) *timers { return &timers{places: make([]int32, ids)} }

// next gives the earliest timer, which is at never if there is none.
func (t *timers) next() timer {
	if len(t.due) == 0 {
		return timer{at: never}
	}
	return t.due[0]
}

// inOrder lists the ids, the earliest first.
func (t *timers) inOrder() []int {
	ids := make([]int, len(t.due))
	for i, timer := range slices.SortedFunc(slices.Values(t.due), timer.compare) {
		ids[i] = timer.id
	}
	return ids
}

func (t *timers) has(id int) bool { return t.places[id] != 0 }

// lower sets an id's time, unless it has an earlier one.
func (t *timers) lower(id int, at moment) {
	if !t.has(id) || at < t.due[t.places[id]-1].at {
		t.set(id, at)
	}
}

func (t *timers) set(id int, at moment) {
	if !t.has(id) {
		t.due = append(t.due, timer{id: id})
		t.places[id] = int32(len(t.due))
	}
	place := int(t.places[id]) - 1
	t.due[place].at = at
	heap.Fix(t, place)
}

func (t *timers) stop(id int) {
	if t.has(id) {
		heap.Remove(t, int(t.places[id])-1)
	}
}

// Len and the methods below it implement heap.Interface.
func (t *timers) Len() int { return len(t.due) }

func (t *timers) Less(i, j int) bool { return t.due[i].compare(t.due[j]) < 0 }

func (t *timers) Swap(i, j int) {
	t.due[i], t.due[j] = t.due[j], t.due[i]
	t.places[t.due[i].id], t.places[t.due[j].id] = int32(i+1), int32(j+1)
}

func (t *timers) Push(added any) { t.set(added.(timer).id, added.(timer).at) }

func (t *timers) Pop() any {
	last := len(t.due) - 1
	t.places[t.due[last].id] = 0
	t.due = t.due[:last]
	return nil
}
