package clickhouse

import (
	"context"
	"fmt"
)

// offsetBits is the part of a row's version that the offset takes. The epoch lies above it.
const offsetBits = 48

// Epoch keeps row versions growing when a topic's offsets do not. A new one begins when a topic is
// created anew, which gives it a new log id, and when it loses its tail.
type Epoch uint16

func (e Epoch) version(offset int64) uint64 { return uint64(e)<<offsetBits | uint64(offset) }

// Epoch gives the epoch in which to write a log's records, and begins one if the log is new.
// Callers must not cache it, since ClickHouse may go back to an older state.
func (db *DB) Epoch(ctx context.Context, logID string) (Epoch, error) {
	epoch, isKnown, err := db.latestEpoch(ctx, logID)
	if err != nil || isKnown {
		return epoch, err
	}
	if err := db.BeginEpoch(ctx, logID); err != nil {
		return 0, err
	}
	epoch, _, err = db.latestEpoch(ctx, logID)
	return epoch, err
}

// KnowsLog reports whether an epoch has ever begun for a log.
func (db *DB) KnowsLog(ctx context.Context, logID string) (bool, error) {
	_, isKnown, err := db.latestEpoch(ctx, logID)
	return isKnown, err
}

// BeginEpoch makes all later rows outrank all earlier ones.
func (db *DB) BeginEpoch(ctx context.Context, logID string) error {
	const statement = `INSERT INTO internal_logs SELECT ?, max(epoch) + 1 FROM internal_logs`
	if err := db.conn.Exec(ctx, statement, logID); err != nil {
		return fmt.Errorf("number the log: %w", err)
	}
	return nil
}

func (db *DB) latestEpoch(ctx context.Context, logID string) (latest Epoch, isKnown bool, err error) {
	const query = `SELECT max(epoch), toBool(countIf(log_id = ?) > 0) FROM internal_logs`
	var number uint16
	if err := db.conn.QueryRow(ctx, query, logID).Scan(&number, &isKnown); err != nil {
		return 0, false, fmt.Errorf("read the log's number: %w", err)
	}
	return Epoch(number), isKnown, nil
}
