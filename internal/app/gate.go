package app

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/app/engine"
)

var errUnverified = errors.New("an engine has restarted, and its data is being checked")

// gate fails the roles' commands to Redis from the restart of an engine until its data has been verified.
// Otherwise a Redis that came back older would honour a revoked token, and have messages sent again.
type gate struct {
	engines *engine.Engines
	// verified is the last generation of the engines whose data was found intact. Each restart begins a generation.
	verified atomic.Int64
}

func (g *gate) isOpen() bool {
	generation, _ := g.engines.Generation()
	return generation == g.verified.Load()
}

// pass sends commands if the gate is open. It looks again afterwards, because the Redis client retries by itself
// and may have reached a restarted server.
func (g *gate) pass(send func() error, commands ...redis.Cmder) error {
	if g.isOpen() {
		err := send()
		if g.isOpen() {
			return err
		}
	}
	for _, command := range commands {
		command.SetErr(errUnverified)
	}
	return errUnverified
}

// DialHook implements redis.Hook.
func (g *gate) DialHook(next redis.DialHook) redis.DialHook { return next }

// ProcessHook implements redis.Hook.
func (g *gate) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		return g.pass(func() error { return next(ctx, command) }, command)
	}
}

// ProcessPipelineHook implements redis.Hook.
func (g *gate) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		return g.pass(func() error { return next(ctx, commands) }, commands...)
	}
}
