package importer

import (
	"context"
	"fmt"
	"regexp"
)

// progressRows is how many rows pass between two reports of progress.
const progressRows = 4096

// formattedNumber matches a sku that a spreadsheet's number format may have changed: 4711.0 or 7,290,011.
// Some stores do write their skus this way, so it gets a warning and is not refused.
var formattedNumber = regexp.MustCompile(`^(\d+[.,]0+|[1-9]\d{0,2}([,.\p{Zs}]\d{3})+([.,]0+)?)$`)

// compareRows reports the problems that show only between rows of one item, and counts the good rows.
func (im *Import) compareRows(ctx context.Context) error {
	report := &im.Report
	progress := im.step("Comparing rows", im.sorted.count)
	var (
		skus     skuTracker
		previous row
	)
	return im.sorted.each(ctx, func(r row) error {
		if !skus.accept(r) {
			im.reportSecondSKU(r, skus.first)
			return nil
		}
		if report.Rows%progressRows == 0 {
			progress(report.Rows)
		}
		report.count(r)
		if r.GetItem().GetId() != previous.GetItem().GetId() {
			report.Items++
			im.warnOfFormattedSKU(r)
		} else {
			im.warnOfSecondPrice(r, previous)
		}
		previous = r
		return nil
	})
}

func (im *Import) reportSecondSKU(r, first row) {
	const format = "%s: sku: %q has the same url as %q at %s, so their prices would merge: " +
		"give each variant its own url, or leave url empty"
	sku, firstSKU := r.GetItem().GetSku(), first.GetItem().GetSku()
	im.Report.BadRows.add(format, im.describe(r.position), sku, firstSKU, im.describe(first.position))
}

func (im *Import) warnOfFormattedSKU(r row) {
	const format = "%s: sku: %q is kept as it is: " +
		"if it was a plain number once, export it again as text, or it counts as another item"
	if sku := r.GetItem().GetSku(); formattedNumber.MatchString(sku) {
		im.Report.Warnings.add(format, im.describe(r.position), sku)
	}
}

// warnOfSecondPrice warns if two rows of one item give different prices for one instant.
// For a fare that is normal: the rows are the offers of one search.
func (im *Import) warnOfSecondPrice(r, previous row) {
	if r.GetObservedAtMs() != previous.GetObservedAtMs() || r.GetOffer().GetFare() != nil {
		return
	}
	price, previousPrice := r.GetOffer().GetPrice(), previous.GetOffer().GetPrice()
	if price.GetMinor() == previousPrice.GetMinor() && price.GetCurrency() == previousPrice.GetCurrency() {
		return
	}
	this := fmt.Sprintf("%s: %s %s", im.describe(r.position), price.Decimal(), price.GetCurrency())
	other := fmt.Sprintf("%s has %s %s",
		im.describe(previous.position), previousPrice.Decimal(), previousPrice.GetCurrency())
	im.Report.Warnings.add("%s, but %s for the same item and time: history keeps the lower", this, other)
}

// eachGoodRow visits the rows by item and time, without those that compareRows reported as bad.
func (im *Import) eachGoodRow(ctx context.Context, visit func(row) error) error {
	var skus skuTracker
	return im.sorted.each(ctx, func(r row) error {
		if !skus.accept(r) {
			return nil
		}
		return visit(r)
	})
}

// skuTracker keeps two variants that share a url from merging into one item: the url belongs to the sku of its
// oldest row. It must see rows in sorted order.
type skuTracker struct {
	// first is the oldest row of the current item that has a sku.
	first row
}

// accept reports whether the row's sku, if it has one, is the first that its item was given.
func (t *skuTracker) accept(r row) bool {
	item := r.GetItem()
	if item.GetSku() == "" {
		return true
	}
	if item.GetId() != t.first.GetItem().GetId() {
		t.first = r
	}
	return item.GetSku() == t.first.GetItem().GetSku()
}
