package catalog

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/keyspace"
	"github.com/pricetide/pricetide/schemas"
)

// eachStoredAccount visits every account in Redis, a batch at a time.
func (c *Catalog) eachStoredAccount(ctx context.Context, visit func([]storedAccount) error) error {
	return c.scanIDs(ctx, accountKey, func(userIDs []uint64) error {
		accounts, err := c.storedAccounts(ctx, userIDs)
		if err != nil {
			return err
		}
		return visit(accounts)
	})
}

// eachUserEvent visits every user, token and channel in Redis, a batch at a time.
func (c *Catalog) eachUserEvent(ctx context.Context, visit func([]Versioned[*schemas.UserEvent]) error) error {
	return c.eachStoredAccount(ctx, func(accounts []storedAccount) error {
		var records []Versioned[*schemas.UserEvent]
		for _, stored := range accounts {
			for part := range stored.parts() {
				event, err := part.event(stored.userID)
				if err != nil {
					return err
				}
				records = append(records, Versioned[*schemas.UserEvent]{Event: event, Version: part.version})
			}
		}
		return visit(records)
	})
}

// storedWatch is a watch as its subject's hash holds it.
type storedWatch struct {
	Ref
	bytes string
}

// eachStoredWatch visits every watch in Redis, a batch at a time.
func (c *Catalog) eachStoredWatch(ctx context.Context, visit func([]storedWatch) error) error {
	return c.scanIDs(ctx, recordsKey, func(subjectIDs []uint64) error {
		scans := make([]subjectScan, len(subjectIDs))
		for i, id := range subjectIDs {
			scans[i].subjectID = id
		}
		for len(scans) > 0 {
			watches, unfinished, err := c.scanWatches(ctx, scans)
			if err != nil {
				return err
			}
			if err := visit(watches); err != nil {
				return err
			}
			scans = unfinished
		}
		return nil
	})
}

// subjectScan is the position of a scan of one subject's watches.
type subjectScan struct {
	subjectID uint64
	cursor    uint64
}

// scanWatches reads the next page of each scan in one round trip, and also returns the scans that have more.
func (c *Catalog) scanWatches(ctx context.Context, scans []subjectScan) ([]storedWatch, []subjectScan, error) {
	pipe := c.redis.Pipeline()
	replies := make([]*redis.ScanCmd, len(scans))
	for i, scan := range scans {
		replies[i] = pipe.HScan(ctx, recordsKey(scan.subjectID), scan.cursor, "", MaxPage)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, nil, fmt.Errorf("reading watches: %w", err)
	}
	var watches []storedWatch
	var unfinished []subjectScan
	for i, scan := range scans {
		fieldsAndValues, cursor := replies[i].Val()
		for pair := range slices.Chunk(fieldsAndValues, 2) {
			ref := Ref{SubjectID: scan.subjectID, WatchID: ident.Unpack(pair[0], 0)}
			watches = append(watches, storedWatch{Ref: ref, bytes: pair[1]})
		}
		if cursor != 0 {
			unfinished = append(unfinished, subjectScan{subjectID: scan.subjectID, cursor: cursor})
		}
	}
	return watches, unfinished, nil
}

// eachWatchRecord visits every watch in Redis, decoded, a batch at a time.
func (c *Catalog) eachWatchRecord(ctx context.Context, visit func([]Versioned[*schemas.Watch]) error) error {
	return c.eachStoredWatch(ctx, func(watches []storedWatch) error {
		refs := make([]Ref, len(watches))
		for i, stored := range watches {
			refs[i] = stored.Ref
		}
		records, err := c.StoredWatches(ctx, refs)
		if err != nil {
			return err
		}
		return visit(records)
	})
}

// scanIDs visits the ids that have a key of the form that keyOf makes, a batch at a time. An id may come twice.
func (c *Catalog) scanIDs(ctx context.Context, keyOf func(id uint64) string, visit func(ids []uint64) error) error {
	prefix, suffix, _ := strings.Cut(keyOf(0), "0")
	return keyspace.Scan(ctx, c.redis, prefix+"*"+suffix, func(keys []string) error {
		ids := make([]uint64, 0, len(keys))
		for _, key := range keys {
			digits := strings.TrimSuffix(strings.TrimPrefix(key, prefix), suffix)
			if id, err := strconv.ParseUint(digits, idBase, 64); err == nil {
				ids = append(ids, id)
			}
		}
		return visit(ids)
	})
}
