// Package panics turns a panic into an error, so that one bad input cannot end the process at every start.
package panics

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrPanic is wrapped by the error that stands for a panic.
var ErrPanic = errors.New("panic")

// Catch gives the error of call or, if it panics, one with the panic's value and stack.
func Catch(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrPanic, value, debug.Stack())
		}
	}()
	return call()
}
