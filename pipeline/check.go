package pipeline

import (
	"cmp"
	"time"
)

// Check gives the error, if any, for which Publish would refuse an event now or its consumers would set it aside.
// A producer that retries should first sort out the events that have one.
func (t Topic[E]) Check(p *Pipeline, event E) error {
	_, encodeErr := t.encode(p, event)
	return cmp.Or(t.validate(event), validateArrival(event, time.Now()), encodeErr)
}
