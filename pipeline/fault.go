package pipeline

import (
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/panics"
)

// faultError is a failure that the same input would cause at every try, unlike a server's, which retrying may cure.
type faultError struct{ error }

func isFault(err error) bool { return errors.As(err, &faultError{}) }

// asFault marks a panic, and a value that cannot be encoded or decoded, as a fault.
func asFault(err error) error {
	if errors.Is(err, panics.ErrPanic) || errors.Is(err, proto.Error) {
		return faultError{err}
	}
	return err
}

// catchFault runs a stage's own code, and turns a panic into a fault.
func catchFault(call func() error) error { return asFault(panics.Catch(call)) }

// isolate handles inputs in order. It halves a batch that causes a fault,
// and rejects each input that causes one alone.
func isolate[T any](inputs []T, handle func([]T) error, reject func(T, error) error) error {
	if len(inputs) == 0 {
		return nil
	}
	err := handle(inputs)
	switch {
	case !isFault(err):
		return err
	case len(inputs) == 1:
		return reject(inputs[0], err)
	}
	half := len(inputs) / 2
	if err := isolate(inputs[:half], handle, reject); err != nil {
		return err
	}
	return isolate(inputs[half:], handle, reject)
}
