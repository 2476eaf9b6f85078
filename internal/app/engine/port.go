package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// Ports are chosen below the range that the system uses for outgoing
// connections, so that they are still free at the next start.
const (
	firstPort = 12000
	lastPort  = 32000
)

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// FreePorts returns loopback ports that nothing listens on.
func FreePorts(count int) ([]int, error) {
	var (
		ports []int
		err   error
	)
	for _, offset := range rand.Perm(lastPort - firstPort) {
		port := firstPort + offset
		err = checkFree(loopback(port))
		if err == nil {
			ports = append(ports, port)
		}
		if len(ports) == count {
			return ports, nil
		}
	}
	return nil, fmt.Errorf("no free port from %d to %d: %w", firstPort, lastPort, err)
}

func checkFree(address string) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}

// awaitFree gives a process that was just killed time to release an address, and fails if it stays in use.
func awaitFree(ctx context.Context, address string) error {
	return retryWithin(ctx, releaseGrace, func() error { return checkFree(address) })
}

func checkListening(ctx context.Context, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}
