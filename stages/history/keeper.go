package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/pipeline"
)

const keepInterval = 3 * time.Second

var (
	ownTables = []string{
		"internal_logs", brokenPartsTable.name, bookmarksTable.name, readingsTable.name, daysTable.name, itemsTable.name,
		faresTable.name, verdictsTable.name, storeEventsTable.name, checksTable.name, notificationsTable.name,
		attemptsTable.name, watchesTable.name, lagTable.name,
	}
	// corruptionCodes are ClickHouse's errors for a file that it cannot make sense of: CANNOT_READ_ALL_DATA,
	// TOO_LARGE_SIZE_COMPRESSED, CHECKSUM_DOESNT_MATCH, CORRUPTED_DATA, CANNOT_DECOMPRESS and UNKNOWN_CODEC.
	corruptionCodes = []int32{33, 39, 40, 246, 271, 432}
)

const codeUnknownDatabase = 81

// keeper looks for losses that the bookmarks outlive or cannot be read after: missing tables and
// broken parts. It makes the tables whole and drops the bookmarks, which has every sink start over.
type keeper struct {
	p    *pipeline.Pipeline
	db   database
	opts Options
	// suspicious is set when a query has met a corrupt file.
	suspicious atomic.Bool
}

func (k *keeper) noteFailure(err error) {
	if refusal, ok := errors.AsType[*chgo.Exception](err); ok && slices.Contains(corruptionCodes, refusal.Code) {
		k.suspicious.Store(true)
	}
}

// run returns when ctx ends. It is silent about a server that is down, which the sinks report.
func (k *keeper) run(ctx context.Context) {
	var logged string
	for ctx.Err() == nil {
		err := k.keep(ctx)
		if _, isRefusal := errors.AsType[*chgo.Exception](err); isRefusal && err.Error() != logged {
			logged = err.Error()
			k.p.Logger().Warn("ClickHouse's tables could not be checked", "cause", err)
		}
		_ = retry.Sleep(ctx, keepInterval)
	}
}

func (k *keeper) keep(ctx context.Context) error {
	if err := k.recreateTables(ctx); err != nil {
		return err
	}
	if k.suspicious.Load() {
		if err := k.detachCorruptParts(ctx); err != nil {
			return err
		}
		k.suspicious.Store(false)
	}
	// The server detaches the broken parts that it finds when it starts.
	broken, err := k.db.texts(ctx, `
		SELECT concat(table, '/', name) AS part FROM system.detached_parts
		WHERE database = currentDatabase() AND startsWith(reason, 'broken') AND table IN ?
			AND part NOT IN (SELECT part FROM internal_broken_parts)`, ownTables)
	if err != nil || len(broken) == 0 {
		return err
	}
	return k.startOver(ctx, broken)
}

// startOver records lost parts, and has the sinks write again all that the topics hold.
func (k *keeper) startOver(ctx context.Context, lost []string) error {
	k.p.Logger().Warn("ClickHouse has lost parts of its tables", "count", len(lost), "first", lost[0])
	// The first row tells the sinks why their bookmarks are gone. The others say that this is done, so they come last.
	if err := brokenPartsTable.insert(ctx, k.db, []string{""}); err != nil {
		return err
	}
	if err := k.db.conn.Exec(ctx, "TRUNCATE TABLE "+bookmarksTable.name); err != nil {
		return fmt.Errorf("drop the bookmarks: %w", err)
	}
	return brokenPartsTable.insert(ctx, k.db, lost)
}

var brokenPartsTable = table[string]{name: "internal_broken_parts", columns: []column[string]{
	columnOf("part", func(part string) string { return part }),
}}

func (k *keeper) recreateTables(ctx context.Context) error {
	missing, err := k.missingTables(ctx)
	if err != nil || len(missing) == 0 {
		return err
	}
	if err := k.db.prepare(ctx, k.p, k.opts); err != nil {
		return err
	}
	missing, err = k.missingTables(ctx)
	if err != nil || len(missing) == 0 {
		return err
	}
	// These were lost one by one, and the record of the migrations that made them was not.
	if err := clickhouse.Remigrate(ctx, k.opts.ClickHouse); err != nil {
		return err
	}
	if err := k.startOver(ctx, missing); err != nil {
		return err
	}
	return k.db.retain(ctx, k.opts.Retention)
}

func (k *keeper) missingTables(ctx context.Context) ([]string, error) {
	present, err := k.db.texts(ctx, `SELECT name FROM system.tables WHERE database = currentDatabase()`)
	if refusal, ok := errors.AsType[*chgo.Exception](err); ok && refusal.Code == codeUnknownDatabase {
		return ownTables, nil
	}
	isPresent := func(name string) bool { return slices.Contains(present, name) }
	return slices.DeleteFunc(slices.Clone(ownTables), isPresent), err
}

// detachCorruptParts reads every part against its checksums, which the server does not do by itself.
func (k *keeper) detachCorruptParts(ctx context.Context) error {
	var detached []string
	for _, name := range ownTables {
		var parts []struct {
			Name    string `ch:"part_path"`
			Passed  uint8  `ch:"is_passed"`
			Message string `ch:"message"`
		}
		query := "CHECK TABLE " + name + " SETTINGS check_query_single_value_result = 0"
		if err := k.db.conn.Select(ctx, &parts, query); err != nil {
			return fmt.Errorf("check %s: %w", name, err)
		}
		for _, part := range parts {
			if part.Passed != 0 {
				continue
			}
			if err := k.db.conn.Exec(ctx, "ALTER TABLE "+name+" DETACH PART ?", part.Name); err != nil {
				return fmt.Errorf("detach part %s of %s: %w", part.Name, name, err)
			}
			detached = append(detached, name+"/"+part.Name)
		}
	}
	if len(detached) == 0 {
		return nil
	}
	return k.startOver(ctx, detached)
}

// texts runs a query of one column of strings.
func (db database) texts(ctx context.Context, query string, args ...any) ([]string, error) {
	rows, err := db.conn.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var texts []string
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, rows.Err()
}
