package guard

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
)

const (
	// smallSample is how many other items must have been checked since a price was first read.
	// If a fifth of a store is broken, 40 checks all miss the fault about once in 7,500 times.
	smallSample = 40
	// fullSample is enough checks to pause a store. A price needs as many once another item shares a symptom with it.
	fullSample = 200
)

// awaitEvidence has a pending reading that has lasted wait until more of its store has been checked.
func (j *Judge) awaitEvidence(item *state.GuardItem) {
	item.HoldState = awaitingEvidence
	j.Evidence.Awaiting = append(j.Evidence.Awaiting, idOf(item))
}

// verifyStore reports whether a reading that has lasted can be believed: so much of its store has been checked since
// it was first read that a broken parser would have shown. If not, it asks for more checks, or pauses the store.
func (j *Judge) verifyStore(item *state.GuardItem, reading *state.Reading) bool {
	switch {
	case j.isPaused():
		return false
	case j.isExcluded:
		return true // The store's other items are read in another way, so they prove nothing.
	case !isPolled(reading.GetSource()):
		return true // The guard cannot ask for pushes.
	case reading.GetReason() == ReasonFirstPrice:
		return true // The item has no confirmed price that a fault could have moved it from.
	}

	j.pauseIfBroken(reading.GetMove(), j.Health.GetCheckedAtMs(), true)
	if j.isPaused() {
		return false
	}
	if j.Now.UnixMilli() > reading.GetDeadlineMs()+j.Rules.maxEvidenceWait(reading).Milliseconds() {
		return true
	}
	wanted := smallSample
	if j.sharesSymptom(idOf(item), reading.GetMove()) {
		wanted = fullSample
	}
	enough := min(wanted, j.readableItems()-1)
	if j.hasOtherSamplesSince(reading.GetAtMs(), idOf(item), enough) {
		return true
	}
	j.requestProbe(wanted + 1) // The random picks may include the item itself.
	return false
}

// maxEvidenceWait is how long after its deadline a price waits for other items' checks. Items that never answer must
// not hold a deal for ever. With the longest wait of a plausible fall, it comes to under three times ConfirmAfter.
func (r Rules) maxEvidenceWait(reading *state.Reading) time.Duration {
	if reading.GetImplausible() {
		return r.Window
	}
	return max(r.ConfirmAfter*9/10, time.Minute)
}

// requestProbe asks for checks of random items, unless as many have just been asked for.
func (j *Judge) requestProbe(count int) {
	if count > int(j.Evidence.GetProbed()) || j.isProbeDue() {
		j.recordProbe(count)
		j.Out.Probe = max(j.Out.Probe, count)
	}
}

func (j *Judge) recordProbe(count int) {
	j.Evidence.Probed = int32(count)
	j.Evidence.ProbedAtMs = j.Now.UnixMilli()
}

func (j *Judge) isProbeDue() bool {
	return j.Now.UnixMilli() >= j.Evidence.GetProbedAtMs()+j.Rules.probeInterval().Milliseconds()
}

// probeInterval is the least time between two probes of the same size.
func (r Rules) probeInterval() time.Duration { return max(r.ConfirmAfter, time.Second) }
