package pipeline

import (
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/panics"
)

// faultError is a failure that the same input would cause at every try, unlike that of a server.
type faultError struct{ error }

func isFault(err error) bool { return errors.As(err, &faultError{}) }

// asFault marks a panic, and a value that cannot be encoded or decoded, as a fault.
func asFault(err error) error {
	if errors.Is(err, panics.ErrPanic) || errors.Is(err, proto.Error) {
		return faultError{err}
	}
	return err
}

// contain runs a stage's own code.
func contain(call func() error) error { return asFault(panics.Catch(call)) }

// isolate handles items in order. It halves a batch that meets a fault, and rejects each item that does so alone.
func isolate[T any](items []T, handle func([]T) error, reject func(T, error) error) error {
	if len(items) == 0 {
		return nil
	}
	err := handle(items)
	switch {
	case !isFault(err):
		return err
	case len(items) == 1:
		return reject(items[0], err)
	}
	half := len(items) / 2
	if err := isolate(items[:half], handle, reject); err != nil {
		return err
	}
	return isolate(items[half:], handle, reject)
}

// read gives a record's event, or the reason why a stage cannot use it.
func (t Topic[E]) read(p *Pipeline, raw *kgo.Record, validate func(E) error) (record Record[E], err error) {
	err = contain(func() (err error) {
		record, err = t.decode(p, raw, validate)
		return err
	})
	if err != nil {
		return record, err
	}
	// The writer's clock vouches for a reading, so a reader whose own is slow refuses nothing good.
	arrived := time.Now()
	if raw.Timestamp.After(arrived) {
		arrived = raw.Timestamp
	}
	return record, validateArrival(record.Event, arrived)
}
