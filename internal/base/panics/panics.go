// Package panics turns a panic into an error, so that one bad input cannot end the process at every start.
package panics

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrPanic is wrapped by the error that Catch makes of a panic.
var ErrPanic = errors.New("panic")

// Catch returns the error of call or, if call panics, an error with the panic's value and stack.
func Catch(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrPanic, value, debug.Stack())
		}
	}()
	return call()
}
