package engine

import (
	"context"
	"fmt"
	"os"
)

// ChildCommand is the first argument with which Start runs this executable
// again. The program must pass the two that follow to Serve.
const ChildCommand = "engine"

// Serve is the body of a child process. It returns when ctx ends or the engine fails.
func Serve(ctx context.Context, name Name, dir string) error {
	switch name {
	case Broker:
		return serveBroker(ctx, dir)
	case ClickHouse:
		return serveClickHouse(ctx, dir)
	default:
		return fmt.Errorf("%q is not an engine that this program serves", name)
	}
}

// selfCommand returns the command line that reaches Serve.
func selfCommand(name Name, dir string) ([]string, error) {
	self, err := os.Executable()
	return []string{self, ChildCommand, string(name), dir}, err
}
