// Package cluster runs Apache Kafka and Redis Cluster on loopback, for tests.
package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/base/retry"
)

const startLimit = 3 * time.Minute

// Node is one server. It keeps its address and its folder over restarts.
type Node struct {
	Address string

	dir     string
	args    []string
	process *os.Process
	ended   chan struct{}
}

// Start runs a node that is not running, and does not wait for it to answer.
func (n *Node) Start() error {
	log, err := os.OpenFile(n.logFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command, killPipe, err := engine.StartChild(n.args, n.dir, log)
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	n.process = command.Process
	n.ended = ended
	go func() {
		_ = command.Wait() // A node only ends by a kill or a failure, which its log explains.
		_ = killPipe.Close()
		close(ended)
	}()
	return nil
}

// PID returns the id of the node's latest process.
func (n *Node) PID() int { return n.process.Pid }

// Ended is closed when the node's latest process has ended.
func (n *Node) Ended() <-chan struct{} { return n.ended }

// Kill sends SIGKILL, and waits for the process to end.
func (n *Node) Kill() {
	if n.process != nil {
		_ = n.process.Kill() // It may have ended already.
		<-n.ended
	}
}

func (n *Node) logFile() string { return filepath.Join(n.dir, "output.log") }

func (n *Node) writeConfig(name, text string) error {
	if err := os.MkdirAll(n.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(n.dir, name), []byte(text), 0o600)
}

// await calls ready until it returns nil, the node ends or time is up.
func (n *Node) await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	ended := n.ended
	go func() {
		select {
		case <-ended:
			cancel()
		case <-ctx.Done():
		}
	}()
	ignoreFailure := func(error, bool) {}
	if err := retry.Persist(ctx, ready, ignoreFailure); err != nil {
		log, _ := os.ReadFile(n.logFile())
		return fmt.Errorf("%s at %s is not ready: %w\n%s", filepath.Base(n.args[0]), n.Address, err, log)
	}
	return nil
}

// Nodes are the members of one cluster.
type Nodes []*Node

// Addresses lists where clients connect.
func (nodes Nodes) Addresses() []string {
	addresses := make([]string, len(nodes))
	for i, n := range nodes {
		addresses[i] = n.Address
	}
	return addresses
}

// Close kills every node. Their folders stay.
func (nodes Nodes) Close() {
	for _, n := range nodes {
		n.Kill()
	}
}
