package history

import (
	"context"
	"fmt"

	"github.com/pricetide/pricetide/pipeline"
)

// epochs keeps row versions growing when offsets do not: a new epoch begins with each incarnation
// of a topic, and whenever a topic loses its tail. Nothing is cached, since ClickHouse may go back.
type epochs struct {
	p     *pipeline.Pipeline
	db    database
	topic string
}

func newEpochs(p *pipeline.Pipeline, db database, topic string) *epochs {
	return &epochs{p: p, db: db, topic: topic}
}

func (e *epochs) current(ctx context.Context) (uint16, error) {
	epoch, isNumbered, err := e.latest(ctx)
	if err != nil || isNumbered {
		return epoch, err
	}
	if err := e.begin(ctx); err != nil {
		return 0, err
	}
	epoch, _, err = e.latest(ctx)
	return epoch, err
}

// latest gives the highest epoch, and whether one has begun for this incarnation of the topic.
func (e *epochs) latest(ctx context.Context) (epoch uint16, isNumbered bool, err error) {
	logID, err := e.p.LogID(ctx, e.topic)
	if err != nil {
		return 0, false, err
	}
	const query = `SELECT max(epoch), toBool(countIf(log_id = ?) > 0) FROM internal_logs`
	if err := e.db.conn.QueryRow(ctx, query, logID).Scan(&epoch, &isNumbered); err != nil {
		return 0, false, fmt.Errorf("read the log's number: %w", err)
	}
	return epoch, isNumbered, nil
}

func (e *epochs) begin(ctx context.Context) error {
	logID, err := e.p.LogID(ctx, e.topic)
	if err != nil {
		return err
	}
	const statement = `INSERT INTO internal_logs SELECT ?, max(epoch) + 1 FROM internal_logs`
	if err := e.db.conn.Exec(ctx, statement, logID); err != nil {
		return fmt.Errorf("number the log: %w", err)
	}
	return nil
}

func versionOf(epoch uint16, offset int64) uint64 { return uint64(epoch)<<offsetBits | uint64(offset) }
