package notify

import (
	"sync"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/schemas"
)

const (
	urlLaneWidth     = 32
	serviceLaneWidth = 128
	emailLaneWidth   = 4
	maxCouriers      = 2_000
	// Errands past these limits stay with the stage, which offers them again.
	maxLaneQueue    = 40_000
	maxWaitingLanes = 40_000
)

// lane is one destination: a user's URL, the mail server or a push service. One that hangs holds up only itself.
type lane struct {
	name     string
	queue    []errand
	couriers int
}

// mayGrow keeps half of the couriers for lanes that have none, so that a few wide ones cannot take all.
func (l *lane) mayGrow(total int) bool {
	return total < maxCouriers/2 || (l.couriers == 0 && total < maxCouriers)
}

func laneOf(to *schemas.Channel) (name string, width int) {
	switch kind := to.GetKind(); kind {
	case schemas.ChannelKind_CHANNEL_KIND_EMAIL:
		return enum.Name(kind), emailLaneWidth
	case schemas.ChannelKind_CHANNEL_KIND_FCM, schemas.ChannelKind_CHANNEL_KIND_APNS:
		return enum.Name(kind), serviceLaneWidth
	default:
		return to.GetAddress(), urlLaneWidth
	}
}

// holding is what is remembered of a message that has an errand.
type holding struct {
	attempt     int32
	createdAtMs int64
	lease       lease
	// underWay is set from the start of the attempt until the broker has its report.
	underWay bool
}

// counts is false once the partition has moved, as a queued errand is then the next owner's to make.
func (h holding) counts() bool { return h.underWay || h.lease.Held() }

// lanes share errands out among a bounded number of couriers.
type lanes struct {
	run     func(errand)
	running sync.WaitGroup

	mu     sync.Mutex
	byName map[string]*lane
	// waiting have errands and no courier, since all are busy. The first gets the next that is free.
	waiting []*lane
	// held has each message's attempt until the stage has read its report, so that none is made twice.
	held    map[uint64]holding
	total   int
	stopped bool
}

func newLanes(run func(errand)) *lanes {
	return &lanes{run: run, byName: map[string]*lane{}, held: map[uint64]holding{}}
}

// start never blocks.
func (l *lanes) start(task errand) {
	name, width := laneOf(task.to)
	l.mu.Lock()
	defer l.mu.Unlock()
	route, isOpen := l.byName[name]
	if !isOpen {
		route = &lane{name: name}
	}
	if held, has := l.held[task.message.GetId()]; has && held.attempt == task.attempt && held.counts() {
		return
	}
	if len(route.queue) >= maxLaneQueue || (!isOpen && len(l.waiting) >= maxWaitingLanes) {
		return
	}
	l.held[task.message.GetId()] = holding{
		attempt: task.attempt, createdAtMs: task.message.GetCreatedAtMs(), lease: task.lease,
	}
	l.byName[name], route.queue = route, append(route.queue, task)
	switch {
	case route.couriers < width && route.mayGrow(l.total):
		route.couriers++
		l.total++
		l.running.Go(func() {
			for task, at := l.next(route); at != nil; task, at = l.next(at) {
				if l.begin(task) {
					l.run(task)
				}
			}
		})
	case !isOpen:
		l.waiting = append(l.waiting, route)
	}
}

// next gives a courier an errand and its lane: the courier's own, or else one that waits. With none, the courier retires.
func (l *lanes) next(route *lane) (errand, *lane) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(route.queue) == 0 || l.stopped {
		if route.couriers--; route.couriers == 0 {
			delete(l.byName, route.name)
		}
		if len(l.waiting) == 0 || l.stopped {
			l.total--
			return errand{}, nil
		}
		route = shift(&l.waiting)
		route.couriers++
	}
	return shift(&route.queue), route
}

// begin reports whether a queued errand is still this process's to make.
func (l *lanes) begin(task errand) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	id := task.message.GetId()
	held := l.held[id]
	if held.lease != task.lease || held.attempt != task.attempt || held.underWay {
		return false // It was reported or offered anew while it queued.
	}
	if !task.lease.Held() {
		delete(l.held, id)
		return false
	}
	held.underWay = true
	l.held[id] = held
	return true
}

// reported notes that an attempt is over, and that whoever owns its partition will read of it.
func (l *lanes) reported(id errandID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if held := l.held[id.message]; held.attempt == id.attempt {
		held.underWay = false
		l.held[id.message] = held
	}
}

// shift takes a queue's first element, and keeps no reference to it.
func shift[T any](queue *[]T) (first T) {
	first, (*queue)[0] = (*queue)[0], first
	*queue = (*queue)[1:]
	return first
}

func (l *lanes) forget(id errandID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[id.message].attempt == id.attempt {
		delete(l.held, id.message)
	}
}

// holding reports whether an attempt at a message is queued, under way, or reported but not yet read.
func (l *lanes) holding(message uint64) (holding, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	held, has := l.held[message]
	return held, has && held.counts()
}

// drain waits for the errands under way. Queued ones are left to the next owner.
func (l *lanes) drain() {
	l.mu.Lock()
	l.stopped = true
	l.mu.Unlock()
	l.running.Wait()
}
