package schedule

import (
	"context"
	"embed"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"
)

//go:embed lua
var luaFiles embed.FS

var (
	syncScript         = script("queue", "sync")
	recheckScript      = script("queue", "recheck")
	claimScript        = script("queue", "claim")
	completeScript     = script("queue", "complete")
	releaseScript      = script("queue", "release")
	releaseOwnedScript = script("queue", "release_owned")
	parkScript         = script("queue", "park")
	waitingScript      = script("queue", "waiting")
	peekScript         = script("queue", "peek")
	resetClockScript   = script("queue", "reset_clock")
	makeDueScript      = script("queue", "make_due")
	upgradeScript      = script("queue", "upgrade")
	lowerHintScript    = script("hint_lower")
	raiseHintScript    = script("hint_raise")
)

// script joins files from the lua folder into one script.
func script(names ...string) *redis.Script {
	var source []byte
	for _, name := range names {
		part, err := luaFiles.ReadFile("lua/" + name + ".lua")
		if err != nil {
			panic(err)
		}
		source = append(source, part...)
	}
	return redis.NewScript(string(source))
}

// key names one part of a store's queue. All its parts share a cluster slot.
func key(store, part string) string { return "pt:{schedule:" + store + "}:" + part }

// queueKeys returns the keys that lua/queue.lua describes.
func queueKeys(store string) []string {
	keys := []string{
		"specs", "states", "due", "urgent", "rechecks", "leases", "tokens", "parked", "plain",
		"line", "overdue", "rounds", "selectors", "seen", "tiers",
	}
	for i, part := range keys {
		keys[i] = key(store, part)
	}
	return keys
}

// editsPerCall keeps one script from blocking Redis for more than a few milliseconds.
const editsPerCall = 500

// edits holds, by store, a script's arguments for each item.
type edits map[string][][]any

func (e edits) add(store string, args ...any) { e[store] = append(e[store], args) }

// apply runs a script on the edited queues in one round trip, and then lowers their hints.
// The script must return next_work().
func (s *Schedule) apply(ctx context.Context, script *redis.Script, byStore edits) error {
	if len(byStore) == 0 {
		return nil
	}
	replies, err := s.run(ctx, script, byStore)
	if err != nil {
		return fmt.Errorf("update the schedule: %w", err)
	}
	return s.lowerHints(ctx, replies)
}

// run runs a script on the edited queues, and returns each store's last reply. The script must be safe to repeat.
func (s *Schedule) run(ctx context.Context, script *redis.Script, byStore edits) (map[string]*redis.Cmd, error) {
	replies := make(map[string]*redis.Cmd, len(byStore))
	send := func(eval func(context.Context, redis.Scripter, []string, ...any) *redis.Cmd) error {
		pipe := s.redis.Pipeline()
		for store, items := range byStore {
			for chunk := range slices.Chunk(items, editsPerCall) {
				replies[store] = eval(ctx, pipe, queueKeys(store), slices.Concat(chunk...)...)
			}
		}
		_, err := pipe.Exec(ctx)
		return err
	}
	err := send(script.EvalSha)
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		err = send(script.Eval)
	}
	return replies, err
}
