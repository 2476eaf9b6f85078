// Package broker is the Kafka-protocol broker that `pricetide up` embeds: one node, with its topics in one folder.
//
// It serves idempotent producers, classic consumer groups and the administration of topics, to any Kafka client.
// It has no replication, transactions, quotas or access lists.
package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/xdg-go/scram"
	"golang.org/x/time/rate"

	"github.com/pricetide/pricetide/internal/app/engine/broker/commitlog"
	"github.com/pricetide/pricetide/internal/app/engine/broker/group"
	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	// nodeID is the id of the cluster's only node.
	nodeID = 0
	// acceptPause is the wait after a connection could not be accepted, as when the process is out of files.
	acceptPause = 100 * time.Millisecond
)

// ErrDamaged means that the folder cannot be opened, and that the broker cannot repair it.
var ErrDamaged = errors.New("the log is damaged")

// Options configures Serve.
type Options struct {
	// Dir holds the topics and the committed offsets. It is made if it is missing.
	Dir string
	// DamageDir gets a copy of each segment that is found damaged, before it is repaired.
	DamageDir string
	ClusterID string
	// Username and Password are the one login, by SCRAM-SHA-256. Without a password, none is asked for.
	Username, Password string
	Logger             *slog.Logger
	// CleanEvery is how often retention and compaction are applied. Zero is a minute.
	CleanEvery time.Duration
}

type broker struct {
	Options

	topics  *topicRegistry
	offsets *offsetJournal
	groups  group.Coordinator
	// logins is nil if no login is asked for.
	logins    *scram.Server
	startedAt time.Time
	// diskWarnings keeps a disk that stays full from flooding the output with warnings.
	diskWarnings rate.Sometimes
}

// Serve opens the folder, which no other broker may be using, and answers clients until ctx ends.
// It closes the listener.
func Serve(ctx context.Context, listener net.Listener, opts Options) (err error) {
	defer listener.Close()
	b, err := open(opts)
	if err != nil {
		return fmt.Errorf("open the broker's folder %s: %w", opts.Dir, err)
	}
	defer func() { err = errors.Join(err, b.close()) }()

	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { b.runCleaner(ctx) })
	unhook := context.AfterFunc(ctx, func() { _ = listener.Close() })
	defer unhook()
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			_ = retry.Sleep(ctx, acceptPause) // The loop ends if ctx has.
			continue
		}
		running.Go(func() { b.serveConnection(ctx, conn) })
	}
	return nil
}

func open(opts Options) (*broker, error) {
	b := &broker{Options: opts, startedAt: time.Now(), diskWarnings: rate.Sometimes{Interval: time.Hour}}
	version, err := prepareFolder(opts.Dir)
	if err != nil {
		return nil, err
	}
	b.logins, err = newLogins(opts.Username, opts.Password)
	if err != nil {
		return nil, err
	}
	b.offsets, err = openOffsets(opts.Dir)
	if err != nil {
		return nil, err
	}
	b.topics, err = openTopics(opts.Dir, commitlog.Options{DamageDir: opts.DamageDir, Logger: opts.Logger})
	if err != nil {
		return nil, errors.Join(err, b.offsets.close())
	}
	if version < folderVersion {
		err = b.upgradeFolder()
	}
	if err == nil {
		err = b.markLosses()
	}
	if err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

// markLosses puts fillers where the logs have lost records, before any client is served.
// Readers learn of a loss from a filler, and can then have the records written again.
func (b *broker) markLosses() error {
	for p, log := range b.topics.partitions() {
		// Otherwise new records would get offsets that their readers have already passed.
		if err := log.SkipTo(b.offsets.highest(p)); err != nil {
			return err
		}
	}
	for _, t := range b.topics.all() {
		// The old records of a compacted topic are still in use, and few enough to read at every start.
		if policy, err := t.Configs.policy(); err != nil || !policy.Compact {
			continue
		}
		for _, log := range t.logs {
			if err := log.Verify(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *broker) close() error { return errors.Join(b.topics.close(), b.offsets.close()) }
