package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
)

const (
	// trialKeyTTL removes the trial key of a run that is killed.
	trialKeyTTL = time.Minute
	// highMemoryShare is the part of maxmemory from which Redis is nearly full.
	highMemoryShare = 0.9
)

func (o Options) checkRedis(ctx context.Context) []Finding {
	cfg := o.Config.Redis
	if len(cfg.Addresses) == 0 {
		if _, err := engine.FindRedis(ctx); err != nil {
			return []Finding{fault("cannot be started", err, "Install it before you start pricetide.")}
		}
		return []Finding{skipped(embeddedIsStopped)}
	}
	client, err := connect.Redis(cfg)
	if err != nil {
		return []Finding{fault("its settings cannot be used", err, "Mend the files that redis.tls names.")}
	}
	defer client.Close()
	where := strings.Join(cfg.Addresses, ", ")
	if err := client.Ping(ctx).Err(); err != nil {
		return []Finding{fault("cannot be used at "+where, err, adviseOnRedis(err))}
	}

	written := ok("a key was written, read and deleted at " + where)
	if err := writeKey(ctx, client); err != nil {
		written = fault("takes no writes at "+where, err, adviseOnRedis(err))
	}
	if cluster, isCluster := client.(*redis.ClusterClient); isCluster {
		return append([]Finding{written}, checkRedisCluster(ctx, cluster)...)
	}
	return append([]Finding{written}, checkRedisNode(ctx, client)...)
}

// writeKey writes a trial key, and reads and deletes it in a script.
func writeKey(ctx context.Context, client redis.UniversalClient) error {
	value := rand.Text()
	key := "pt:doctor:" + value
	if err := client.Set(ctx, key, value, trialKeyTTL).Err(); err != nil {
		return err
	}
	// Every role needs scripts, which a server's access rules may forbid.
	stored, err := client.Eval(ctx, "return redis.call('GETDEL', KEYS[1])", []string{key}).Text()
	if err == nil && stored != value {
		return errors.New("another value came back")
	}
	return err
}

func adviseOnRedis(err error) string {
	_, moved := redis.IsMovedError(err)
	switch {
	case redis.IsAuthError(err):
		return "Check redis.username and redis.password."
	case redis.IsPermissionError(err):
		return "Let the user run scripts and all commands on the keys pt:*."
	case redis.IsOOMError(err):
		return "Raise its maxmemory, or give it more memory."
	case redis.IsReadOnlyError(err):
		return "This is a replica: name the primary in redis.addresses."
	case redis.IsLoadingError(err):
		return "Wait until it has loaded its data."
	case redis.HasErrorPrefix(err, "MISCONF"):
		return "It cannot write to its disk: free space there, and read its log."
	case moved:
		return "This is a node of a cluster: set redis.cluster to true."
	default:
		return "Check that it runs, and redis.addresses, redis.cluster and redis.tls."
	}
}

func checkRedisCluster(ctx context.Context, cluster *redis.ClusterClient) []Finding {
	var (
		mu       sync.Mutex
		findings []Finding
	)
	err := cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
		nodeFindings := checkRedisNode(ctx, node)
		mu.Lock()
		defer mu.Unlock()
		for _, finding := range nodeFindings {
			finding.Summary = node.Options().Addr + ": " + finding.Summary
			findings = append(findings, finding)
		}
		return nil
	})
	slices.SortFunc(findings, func(x, y Finding) int { return strings.Compare(x.Summary, y.Summary) })
	if err != nil {
		findings = append(findings, fault("the cluster's nodes cannot be listed", err, adviseOnRedis(err)))
	}
	return findings
}

func checkRedisNode(ctx context.Context, node redis.UniversalClient) []Finding {
	asked := time.Now()
	now, err := node.Time(ctx).Result()
	if err != nil {
		return []Finding{fault("does not tell its time", err, adviseOnRedis(err))}
	}
	clock := judgeClock(now, asked, time.Now())

	info := redis.NewInfoCmd(ctx, "info")
	if err := node.Process(ctx, info); err != nil {
		return []Finding{clock, warning("its settings cannot be read", err,
			"Let the user run INFO, or check yourself that appendonly is yes and maxmemory-policy is noeviction.")}
	}
	// Hosted servers often forbid CONFIG, which leaves this empty.
	fsync := node.ConfigGet(ctx, "appendfsync").Val()["appendfsync"]
	return []Finding{judgePersistence(info.Val()["Persistence"], fsync), judgeMemory(info.Val()["Memory"]), clock}
}

func judgePersistence(info map[string]string, fsync string) Finding {
	switch {
	case info["aof_enabled"] == "0":
		return fault("keeps no append-only file, so a restart loses state", nil,
			"Run `CONFIG SET appendonly yes` on it, and put `appendonly yes` in its config file.")
	case info["aof_last_write_status"] == "err", info["aof_last_bgrewrite_status"] == "err":
		return fault("failed to write its append-only file", nil, "Free space on its disk, and read its log.")
	case fsync == "no":
		return warning("never syncs its append-only file", nil, "Set its appendfsync to always or everysec.")
	default:
		return ok("keeps an append-only file")
	}
}

func judgeMemory(info map[string]string) Finding {
	const stopEvicting = "Set its maxmemory-policy to noeviction."
	// A field that is missing counts as zero, which for maxmemory means no limit.
	used, _ := strconv.ParseFloat(info["used_memory"], 64)
	limit, _ := strconv.ParseFloat(info["maxmemory"], 64)
	evicts := info["maxmemory_policy"] != "noeviction"
	switch {
	case evicts && limit > 0:
		return fault("evicts keys when it is full, which loses watches and state", nil, stopEvicting)
	case evicts:
		return warning("would evict keys if it were given a maxmemory", nil, stopEvicting)
	case limit > 0 && used > highMemoryShare*limit:
		return warning(fmt.Sprintf("uses %.0f of its %.0f MiB", used/mebibyte, limit/mebibyte), nil,
			"Raise its maxmemory before it refuses writes.")
	default:
		return ok(fmt.Sprintf("uses %.0f MiB and never evicts", used/mebibyte))
	}
}
