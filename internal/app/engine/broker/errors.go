package broker

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
)

// errorCode returns the protocol's code for an error. An error without a code came from the disk,
// and becomes a storage error, which clients retry.
func (b *broker) errorCode(err error) int16 {
	if err == nil {
		return 0
	}
	if protocolErr, ok := errors.AsType[*kerr.Error](err); ok {
		return protocolErr.Code
	}
	b.warnOfDisk(err)
	return kerr.KafkaStorageError.Code
}

func (b *broker) warnOfDisk(err error) {
	b.diskWarnings.Do(func() { b.Logger.Warn("the broker cannot use its folder", "cause", err) })
}

// errorMessage returns the text that goes with an error code.
func errorMessage(err error) *string {
	if err == nil {
		return nil
	}
	return new(err.Error())
}
