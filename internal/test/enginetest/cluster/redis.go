package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/app/engine"
)

const (
	redisMasters = 3
	redisSlots   = 16384
)

const redisSettings = `bind 127.0.0.1
port %d
cluster-port %d
cluster-enabled yes
save ""
appendonly yes
maxmemory-policy noeviction
`

// Redis starts three masters with their data under dir, and returns when they serve every slot.
func Redis(ctx context.Context, dir string) (nodes Nodes, err error) {
	program, err := engine.FindRedis(ctx)
	if err != nil {
		return nil, err
	}
	ports, err := engine.FreePorts(2 * redisMasters)
	if err != nil {
		return nil, err
	}
	buses := ports[redisMasters:]
	defer func() {
		if err != nil {
			nodes.Close()
		}
	}()
	for i, bus := range buses {
		n := &Node{
			Address: fmt.Sprint("127.0.0.1:", ports[i]),
			dir:     filepath.Join(dir, fmt.Sprint("redis-", i)),
			args:    []string{program, "redis.conf"},
		}
		nodes = append(nodes, n)
		if err := n.writeConfig("redis.conf", fmt.Sprintf(redisSettings, ports[i], bus)); err != nil {
			return nodes, err
		}
		if err := n.Start(); err != nil {
			return nodes, err
		}
		firstSlot := i * redisSlots / redisMasters
		lastSlot := (i+1)*redisSlots/redisMasters - 1
		join := func(ctx context.Context, client *redis.Client) error {
			return errors.Join(
				client.Do(ctx, "CLUSTER", "MEET", "127.0.0.1", ports[0], buses[0]).Err(),
				client.Do(ctx, "CLUSTER", "ADDSLOTSRANGE", firstSlot, lastSlot).Err())
		}
		if err := n.awaitRedis(ctx, join); err != nil {
			return nodes, err
		}
	}
	for _, n := range nodes {
		if err := n.awaitRedis(ctx, servesEverySlot); err != nil {
			return nodes, err
		}
	}
	return nodes, nil
}

func (n *Node) awaitRedis(ctx context.Context, ready func(context.Context, *redis.Client) error) error {
	client := redis.NewClient(&redis.Options{Addr: n.Address})
	defer client.Close()
	return n.await(ctx, func(ctx context.Context) error {
		if err := client.Ping(ctx).Err(); err != nil {
			return err
		}
		return ready(ctx, client)
	})
}

func servesEverySlot(ctx context.Context, client *redis.Client) error {
	info, err := client.ClusterInfo(ctx).Result()
	if err == nil && !strings.Contains(info, "cluster_state:ok") {
		return errors.New(info)
	}
	return err
}
