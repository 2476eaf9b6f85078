package sim

import "container/heap"

// timers holds at most one time for each id, like a Redis sorted set. Ties go to the lowest id.
type timers struct {
	due []timer
	// places holds one more than each id's index in due, so that zero is none.
	places []int32
}

type timer struct {
	at moment
	id int
}

func newTimers(ids int) *timers { return &timers{places: make([]int32, ids)} }

// next gives the earliest timer, which is at never if there is none.
func (t *timers) next() timer {
	if len(t.due) == 0 {
		return timer{at: never}
	}
	return t.due[0]
}

// before lists the ids whose time is at or before one.
func (t *timers) before(at moment) []int {
	var ids []int
	for _, timer := range t.due {
		if timer.at <= at {
			ids = append(ids, timer.id)
		}
	}
	return ids
}

func (t *timers) set(id int, at moment) {
	if t.places[id] == 0 {
		t.due = append(t.due, timer{id: id})
		t.places[id] = int32(len(t.due))
	}
	place := int(t.places[id]) - 1
	t.due[place].at = at
	heap.Fix(t, place)
}

func (t *timers) stop(id int) {
	if t.places[id] != 0 {
		heap.Remove(t, int(t.places[id])-1)
	}
}

func (t *timers) Len() int { return len(t.due) }

func (t *timers) Less(i, j int) bool {
	a, b := t.due[i], t.due[j]
	return a.at < b.at || (a.at == b.at && a.id < b.id)
}

func (t *timers) Swap(i, j int) {
	t.due[i], t.due[j] = t.due[j], t.due[i]
	t.places[t.due[i].id], t.places[t.due[j].id] = int32(i+1), int32(j+1)
}

func (t *timers) Push(added any) { t.set(added.(timer).id, added.(timer).at) }

func (t *timers) Pop() any {
	last := len(t.due) - 1
	t.places[t.due[last].id], t.due = 0, t.due[:last]
	return nil
}
