package warehouse

import (
	"context"
	"math"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/pricetide/pricetide/schemas"
)

// Change is an accepted offer that differs from the one before it in price, currency, stock or seller.
type Change struct {
	ObservedAt time.Time
	Offer      *schemas.Offer
	// PreviousPrice is nil for a first price, and after another currency or seller.
	PreviousPrice *schemas.Money
	Source        schemas.Source
}

// Day sums up the prices that could be paid on one UTC day. All four are in one currency.
type Day struct {
	// Date is the midnight at which the day starts.
	Date                   time.Time
	Open, Low, High, Close *schemas.Money
}

// HistoryQuery picks a part of one item's history.
type HistoryQuery struct {
	ItemID uint64
	// From is inclusive and To is exclusive. A zero time leaves that end open.
	From, To time.Time
	// Limit keeps only that many of the oldest rows, unless it is zero.
	Limit int
}

// Changes gives an item's changes, oldest first. No two have the same time, so
// the next page starts a millisecond after the last.
func (db *DB) Changes(ctx context.Context, query HistoryQuery) ([]Change, error) {
	from, to := query.bounds()
	return collect(ctx, db, scanChange, `
		SELECT observed_at, price, currency, stock, seller, list_price, coupon_price, previous_price, source
		FROM internal_readings FINAL
		WHERE item_id = ? AND is_change
			AND observed_at >= fromUnixTimestamp64Milli(toInt64(?)) AND observed_at < fromUnixTimestamp64Milli(toInt64(?))
		ORDER BY observed_at LIMIT ?`,
		query.ItemID, from.UnixMilli(), to.UnixMilli(), limitOrAll(query.Limit))
}

// Days gives an item's days that overlap the query's range, oldest first. A day
// that is missing had no successful check, or nothing that could be bought.
func (db *DB) Days(ctx context.Context, query HistoryQuery) ([]Day, error) {
	from, to := query.bounds()
	if !from.Before(to) {
		return nil, nil
	}
	return collect(ctx, db, scanDay, `
		SELECT day, currency, open, low, high, close
		FROM internal_days FINAL
		WHERE item_id = ? AND close > 0 AND day BETWEEN toDate(?) AND toDate(?)
		ORDER BY day LIMIT ?`,
		query.ItemID, from.Format(time.DateOnly), to.Add(-time.Nanosecond).Format(time.DateOnly), limitOrAll(query.Limit))
}

// DaysOfItems is Days for up to some thousand items in one query, from the first day to the last.
func (db *DB) DaysOfItems(ctx context.Context, itemIDs []uint64, first, last time.Time) (map[uint64][]Day, error) {
	days := make(map[uint64][]Day, len(itemIDs))
	if len(itemIDs) == 0 {
		return days, nil
	}
	file := func(row driver.Rows) (itemID uint64, err error) {
		day, err := scanDayAnd(row, &itemID)
		days[itemID] = append(days[itemID], day)
		return itemID, err
	}
	_, err := collect(ctx, db, file, `
		SELECT day, currency, open, low, high, close, item_id
		FROM internal_days FINAL
		WHERE item_id IN ? AND close > 0 AND day BETWEEN toDate(?) AND toDate(?)
		ORDER BY day`,
		itemIDs, first.Format(time.DateOnly), last.Format(time.DateOnly))
	return days, err
}

// bounds keeps the range within what a ClickHouse Date can hold.
func (q HistoryQuery) bounds() (from, to time.Time) {
	earliest, latest := time.Unix(0, 0), time.Date(2149, 1, 1, 0, 0, 0, 0, time.UTC)
	clamp := func(t time.Time) time.Time {
		return time.UnixMilli(min(max(t.UnixMilli(), earliest.UnixMilli()), latest.UnixMilli())).UTC()
	}
	if q.To.IsZero() {
		q.To = latest
	}
	return clamp(q.From), clamp(q.To)
}

func limitOrAll(limit int) int {
	if limit <= 0 {
		return math.MaxInt32
	}
	return limit
}

func scanChange(row driver.Rows) (Change, error) {
	var (
		at                            time.Time
		price, list, coupon, previous int64
		code, seller                  string
		stock, source                 uint8
	)
	err := row.Scan(&at, &price, &code, &stock, &seller, &list, &coupon, &previous, &source)
	return Change{
		ObservedAt: at.UTC(),
		Offer: &schemas.Offer{
			Price: money(price, code), Stock: schemas.Stock(stock), Seller: seller,
			ListPrice: money(list, code), CouponPrice: money(coupon, code),
		},
		PreviousPrice: money(previous, code),
		Source:        schemas.Source(source),
	}, err
}

func scanDay(row driver.Rows) (Day, error) { return scanDayAnd(row) }

func scanDayAnd(row driver.Rows, further ...any) (Day, error) {
	var (
		date                        time.Time
		code                        string
		opening, low, high, closing int64
	)
	err := row.Scan(append([]any{&date, &code, &opening, &low, &high, &closing}, further...)...)
	return Day{
		Date: time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, time.UTC),
		Open: money(opening, code), Low: money(low, code), High: money(high, code), Close: money(closing, code),
	}, err
}

// money reads a stored amount. Zero stands for none.
func money(tenThousandths int64, code string) *schemas.Money {
	if tenThousandths == 0 {
		return nil
	}
	minorUnit := &schemas.Money{Minor: 1, Currency: code}
	return &schemas.Money{Minor: tenThousandths / minorUnit.TenThousandths(), Currency: code}
}
