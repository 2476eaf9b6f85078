package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// Ports are chosen below the range that the system lends to outgoing
// connections, so that they are still free at the next start.
const (
	firstPort = 12000
	lastPort  = 32000
)

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// FreePorts gives loopback ports that nothing listens on.
func FreePorts(count int) ([]int, error) {
	var (
		ports []int
		err   error
	)
	for _, offset := range rand.Perm(lastPort - firstPort) {
		if err = checkFree(loopback(firstPort + offset)); err == nil {
			ports = append(ports, firstPort+offset)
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

func checkListening(ctx context.Context, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}
