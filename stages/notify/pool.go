package notify

import (
	"sync"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/schemas"
)

// The most workers that send at once: to one destination of each kind, and in all.
const (
	maxURLWorkers   = 32
	maxPushWorkers  = 128
	maxEmailWorkers = 4
	maxWorkers      = 2_000
)

// The pool drops the tasks that are past these limits. Their jobs stay with the stage, which offers them again.
const (
	maxQueuedTasks         = 40_000
	maxWaitingDestinations = 40_000
)

// destination is a user's URL, the mail server or a push service.
// Each has its own queue of tasks, so a destination that hangs holds up only its own messages.
type destination struct {
	name    string
	queue   []task
	workers int
}

// destinationOf gives the name of a channel's destination, and how many workers may send to it at once.
func destinationOf(to *schemas.Channel) (name string, limit int) {
	switch kind := to.GetKind(); kind {
	case schemas.ChannelKind_CHANNEL_KIND_EMAIL:
		return enum.Name(kind), maxEmailWorkers
	case schemas.ChannelKind_CHANNEL_KIND_FCM, schemas.ChannelKind_CHANNEL_KIND_APNS:
		return enum.Name(kind), maxPushWorkers
	default:
		return to.GetAddress(), maxURLWorkers
	}
}

// mayGrow reports whether a pool that has so many workers can spare another for the destination.
// Half of the workers are kept for destinations that have none, so that a few busy ones cannot take all.
func (d *destination) mayGrow(poolWorkers int) bool {
	return poolWorkers < maxWorkers/2 || (d.workers == 0 && poolWorkers < maxWorkers)
}

// pool shares a bounded number of workers among destinations. A worker is a goroutine, which ends when it is idle.
type pool struct {
	run     func(task)
	running sync.WaitGroup

	mu           sync.Mutex
	destinations map[string]*destination
	// waiting holds the destinations that have tasks and no worker. The first gets the next worker that is free.
	waiting []*destination
	// statuses holds each message's task until the stage has read its report, so that no attempt is made twice.
	statuses map[uint64]taskStatus
	workers  int
	stopped  bool
}

func newPool(run func(task)) *pool {
	return &pool{run: run, destinations: map[string]*destination{}, statuses: map[uint64]taskStatus{}}
}

// submit queues a task, unless the pool has it already or is full. It never blocks.
func (p *pool) submit(t task) {
	name, limit := destinationOf(t.to)
	p.mu.Lock()
	defer p.mu.Unlock()
	if status, ok := p.statuses[t.message.GetId()]; ok && status.attempt == t.attempt && status.isActive() {
		return
	}
	dest, isKnown := p.destinations[name]
	if !isKnown {
		dest = &destination{name: name}
	}
	if len(dest.queue) >= maxQueuedTasks || (!isKnown && len(p.waiting) >= maxWaitingDestinations) {
		return
	}

	p.statuses[t.message.GetId()] = taskStatus{
		attempt:     t.attempt,
		createdAtMs: t.message.GetCreatedAtMs(),
		lease:       t.lease,
	}
	p.destinations[name] = dest
	dest.queue = append(dest.queue, t)
	switch {
	case dest.workers < limit && dest.mayGrow(p.workers):
		dest.workers++
		p.workers++
		p.running.Go(func() { p.work(dest) })
	case !isKnown:
		p.waiting = append(p.waiting, dest)
	}
}

// work is the life of one worker, which begins at a destination.
func (p *pool) work(dest *destination) {
	for {
		var t task
		t, dest = p.next(dest)
		if dest == nil {
			return
		}
		if p.begin(t) {
			p.run(t)
		}
	}
}

// next gives a worker its next task and that task's destination: the worker's own, or else one that waits.
// The destination is nil if there is no task, and the worker must then end.
func (p *pool) next(dest *destination) (task, *destination) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(dest.queue) > 0 && !p.stopped {
		return popFront(&dest.queue), dest
	}
	dest.workers--
	if dest.workers == 0 {
		delete(p.destinations, dest.name)
	}
	if len(p.waiting) == 0 || p.stopped {
		p.workers--
		return task{}, nil
	}
	dest = popFront(&p.waiting)
	dest.workers++
	return popFront(&dest.queue), dest
}

// begin marks a task as running, and reports false if it is no longer this process's to make.
func (p *pool) begin(t task) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := t.message.GetId()
	status := p.statuses[id]
	if status.lease != t.lease || status.attempt != t.attempt || status.running {
		return false // The attempt was reported or submitted again while this task was queued.
	}
	if !t.lease.Held() {
		delete(p.statuses, id)
		return false
	}
	status.running = true
	p.statuses[id] = status
	return true
}

// markReported notes that an attempt is over, and that whoever owns its partition will read its report.
func (p *pool) markReported(id attemptID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if status := p.statuses[id.message]; status.attempt == id.number {
		status.running = false
		p.statuses[id.message] = status
	}
}

// forget drops an attempt's status, after which the attempt can be submitted again.
func (p *pool) forget(id attemptID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.statuses[id.message].attempt == id.number {
		delete(p.statuses, id.message)
	}
}

// status gives a message's status, and whether an attempt at it is queued, running, or reported but not yet read.
func (p *pool) status(messageID uint64) (status taskStatus, isActive bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status, ok := p.statuses[messageID]
	return status, ok && status.isActive()
}

// drain waits for the running tasks. The queued ones are left to the partition's next owner.
func (p *pool) drain() {
	p.mu.Lock()
	p.stopped = true
	p.mu.Unlock()
	p.running.Wait()
}

// popFront takes the first element off a queue, and leaves no reference to it there.
func popFront[T any](queue *[]T) T {
	first := (*queue)[0]
	clear((*queue)[:1])
	*queue = (*queue)[1:]
	return first
}
