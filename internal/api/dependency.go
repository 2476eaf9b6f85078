package api

import (
	"errors"
	"fmt"
)

// dependency is a server that the API needs, named as the client is shown it.
type dependency string

const (
	redisServer      dependency = "Redis"
	brokerServer     dependency = "the broker"
	brokerOrRedis    dependency = "the broker or Redis"
	clickHouseServer dependency = "ClickHouse"
)

// outage is a failed call to a dependency. The client gets a 503, and only the log gets the cause.
type outage struct {
	dependency dependency
	cause      error
}

func (o *outage) Error() string { return fmt.Sprintf("%s: %v", o.dependency, o.cause) }

func (o *outage) Unwrap() error { return o.cause }

// failed wraps an error as an outage of the dependency. It returns nil and outages unchanged.
func (d dependency) failed(err error) error {
	if _, marked := errors.AsType[*outage](err); marked || err == nil {
		return err
	}
	return &outage{dependency: d, cause: err}
}
