package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
)

// maxSystemLogBytes is the size of ClickHouse's own log tables above which the doctor warns.
const maxSystemLogBytes = gibibyte

// ClickHouse's error codes.
const (
	codeUnknownDatabase = 81
	codeReadOnly        = 164
	codeOutOfMemory     = 241
	codeNoSpace         = 243
	codeAccessDenied    = 497
	codeLoginFailed     = 516
)

// checkClickHouse tries each address by itself, since the driver would pass over one that is down.
func (o Options) checkClickHouse(ctx context.Context) []Finding {
	addresses := o.Config.ClickHouse.Addresses
	if len(addresses) == 0 {
		return []Finding{skipped(embeddedIsStopped)}
	}
	findings := make([][]Finding, len(addresses))
	var servers sync.WaitGroup
	for i, address := range addresses {
		cfg := o.Config.ClickHouse
		cfg.Addresses = []string{address}
		servers.Go(func() { findings[i] = checkClickHouseServer(ctx, cfg) })
	}
	servers.Wait()
	return slices.Concat(findings...)
}

func checkClickHouseServer(ctx context.Context, cfg config.ClickHouse) []Finding {
	where := cfg.Addresses[0]
	opts, err := connect.ClickHouse(cfg)
	if err != nil {
		return []Finding{fault("its settings cannot be used", err, "Mend the files that clickhouse.tls names.")}
	}
	conn, err := logIn(ctx, opts)
	if err != nil {
		return []Finding{fault("cannot be used at "+where, err, adviseOnClickHouse(err))}
	}
	defer conn.Close()

	written := ok("a table was made, written, read and dropped at " + where)
	if err := writeTable(ctx, conn); err != nil {
		written = fault("takes no writes at "+where, err, adviseOnClickHouse(err))
	}
	return slices.Concat(
		[]Finding{written, checkClickHouseClock(ctx, conn)},
		checkClickHouseDisks(ctx, conn),
		checkSystemLogs(ctx, conn),
		[]Finding{checkAnalyst(ctx, cfg)},
	)
}

func logIn(ctx context.Context, opts *chgo.Options) (chgo.Conn, error) {
	if deadline, set := ctx.Deadline(); set {
		opts.DialTimeout = time.Until(deadline) // The handshake ignores the context.
	}
	conn, err := chgo.Open(opts)
	if err != nil {
		return nil, err
	}
	if err := conn.Exec(ctx, "SELECT 1"); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func adviseOnClickHouse(err error) string {
	var code int32
	if refusal, refused := errors.AsType[*chgo.Exception](err); refused {
		code = refusal.Code
	}
	switch code {
	case codeLoginFailed:
		return "Check clickhouse.username and clickhouse.password."
	case codeUnknownDatabase:
		return "Check clickhouse.database, or start pricetide, which creates it."
	case codeAccessDenied, codeReadOnly:
		return "Grant the user in clickhouse.username all rights on the database."
	case codeNoSpace:
		return "Free space on its disk."
	case codeOutOfMemory:
		return "Give it more memory, or stop the queries that use it up."
	default:
		return "Check that it runs, its log, clickhouse.tls, and that clickhouse.addresses names its native port."
	}
}

func checkClickHouseClock(ctx context.Context, conn chgo.Conn) Finding {
	var now time.Time
	asked := time.Now()
	if err := conn.QueryRow(ctx, "SELECT now()").Scan(&now); err != nil {
		return fault("does not tell its time", err, adviseOnClickHouse(err))
	}
	return judgeClock(now, asked, time.Now())
}

func checkClickHouseDisks(ctx context.Context, conn chgo.Conn) []Finding {
	var disks []struct {
		Name  string `ch:"name"`
		Free  uint64 `ch:"free_space"`
		Total uint64 `ch:"total_space"`
	}
	err := conn.Select(ctx, &disks, "SELECT name, free_space, total_space FROM system.disks WHERE NOT is_remote")
	if err != nil {
		return []Finding{skipped("its free space is unknown, as system.disks cannot be read")}
	}
	findings := make([]Finding, len(disks))
	for i, disk := range disks {
		findings[i] = judgeSpace(fmt.Sprintf("its disk %q", disk.Name), disk.Free, disk.Total)
	}
	return findings
}

// checkSystemLogs warns of large system logs. It gives no finding if they are small, or hidden from the user.
func checkSystemLogs(ctx context.Context, conn chgo.Conn) []Finding {
	var (
		size    uint64
		largest string
	)
	err := conn.QueryRow(ctx, `
		SELECT sum(bytes), argMax(name, bytes)
		FROM (SELECT name, ifNull(total_bytes, 0) AS bytes FROM system.tables
		      WHERE database = 'system' AND engine LIKE '%MergeTree')`).Scan(&size, &largest)
	if err != nil || size <= maxSystemLogBytes {
		return nil
	}
	summary := fmt.Sprintf("its system logs take %.1f GiB", float64(size)/gibibyte)
	advice := fmt.Sprintf("Turn them off as deploy/clickhouse-server.xml does, and drop them. The largest is %q.",
		"system."+largest)
	return []Finding{warning(summary, nil, advice)}
}

// checkAnalyst logs in as `pricetide sql` does: over HTTP, if that address is set.
func checkAnalyst(ctx context.Context, cfg config.ClickHouse) Finding {
	const advice = "Check clickhouse.analyst_username, clickhouse.analyst_password and clickhouse.http_address."
	opts, err := connect.Analyst(cfg)
	if err != nil {
		return fault("the analyst's settings cannot be used", err, advice)
	}
	if cfg.HTTPAddress != "" {
		opts.Protocol = chgo.HTTP
		opts.Addr = []string{cfg.HTTPAddress}
		opts.Compression = nil
	}
	conn, err := logIn(ctx, opts)
	if err != nil {
		return fault("the analyst cannot log in at "+opts.Addr[0], err, advice)
	}
	_ = conn.Close()
	return ok("the analyst logs in at " + opts.Addr[0])
}
