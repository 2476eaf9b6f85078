package engine

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
)

const redisSettings = `bind 127.0.0.1
port %d
requirepass %q
loglevel warning
save ""
appendonly yes
appendfsync always
auto-aof-rewrite-min-size 16mb
maxmemory-policy noeviction
hash-max-listpack-value 256
zset-max-listpack-value 128
`

const installRedis = "install Redis 7 or Valkey with `sudo apt install redis-server`, " +
	"`sudo dnf install valkey` or `brew install redis`, or name a server in redis.addresses"

var tooOldRedis = regexp.MustCompile(` v=[0-6]\.`)

func embedRedis(cfg *config.Redis, id identity) server {
	address := loopback(id.Redis.Port)
	client := config.Redis{Addresses: []string{address}, Password: config.Secret(id.Redis.Password)}
	*cfg = client
	return server{
		name:      Redis,
		endpoints: []Endpoint{{Name: "Redis", Address: address}},
		ping:      func(ctx context.Context) error { return connect.PingRedis(ctx, client) },
		compact:   func(ctx context.Context, dir string) error { return rewriteAOF(ctx, client, dir) },
		prepare: func(ctx context.Context, dir string) ([]string, error) {
			program, err := FindRedis(ctx)
			if err != nil {
				return nil, err
			}
			path := filepath.Join(dir, "redis.conf")
			settings := fmt.Appendf(nil, redisSettings, id.Redis.Port, id.Redis.Password)
			return []string{program, path}, writePrivate(path, settings)
		},
	}
}

// FindRedis returns the path of a Redis or Valkey server that is new enough.
func FindRedis(ctx context.Context) (string, error) {
	candidates := []string{"redis-server", "valkey-server"}
	if cache, err := cacheDir(); err == nil {
		// scripts/install-redis puts one here when the system offers none.
		candidates = append(candidates, filepath.Join(cache, "redis", "bin", "redis-server"))
	}
	problem := "neither redis-server nor valkey-server is on PATH"
	for _, candidate := range candidates {
		path, err := exec.LookPath(candidate)
		if err != nil {
			continue
		}
		version, err := exec.CommandContext(ctx, path, "--version").Output() //nolint:gosec // One of the names above.
		switch {
		case err != nil:
			problem = fmt.Sprintf("%s does not run (%v)", path, err)
		case tooOldRedis.Match(version):
			problem = path + " is older than 7.0"
		default:
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %s", problem, installRedis)
}
