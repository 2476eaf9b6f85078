package history

import (
	"context"
	"fmt"

	"github.com/pricetide/pricetide/pipeline"
)

// epochs numbers the incarnations of a topic, since offsets start again on a new broker.
type epochs struct {
	p     *pipeline.Pipeline
	db    database
	topic string
	byLog map[string]uint16
}

func newEpochs(p *pipeline.Pipeline, db database, topic string) *epochs {
	return &epochs{p: p, db: db, topic: topic, byLog: map[string]uint16{}}
}

func (e *epochs) current(ctx context.Context) (uint16, error) {
	logID, err := e.p.LogID(ctx, e.topic)
	if epoch, known := e.byLog[logID]; known || err != nil {
		return epoch, err
	}
	// One statement looks and inserts, so processes that race arrive at the same number.
	err = e.db.conn.Exec(ctx, `
		INSERT INTO internal_logs SELECT $1, max(epoch) + 1 FROM internal_logs HAVING countIf(log_id = $1) = 0`, logID)
	var epoch uint16
	if err == nil {
		err = e.db.conn.QueryRow(ctx, `SELECT min(epoch) FROM internal_logs WHERE log_id = ?`, logID).Scan(&epoch)
	}
	if err != nil {
		return 0, fmt.Errorf("number the log: %w", err)
	}
	e.byLog[logID] = epoch
	return epoch, nil
}

func versionOf(epoch uint16, offset int64) uint64 { return uint64(epoch)<<offsetBits | uint64(offset) }
