package importer

import (
	"context"
	"regexp"
	"time"
)

// progressRows is how many rows pass between two reports of progress.
const progressRows = 4096

// formattedNumber is a sku that a number format may have changed: 4711.0 or 7,290,011.
// Some stores do write theirs so, which is why it is not refused.
var formattedNumber = regexp.MustCompile(`^(\d+[.,]0+|[1-9]\d{0,2}([,.\p{Zs}]\d{3})+([.,]0+)?)$`)

// compareRows finds what only rows of one item together can show, and counts the rest.
func (im *Import) compareRows(ctx context.Context) error {
	report := &im.Report
	progress := im.step("Comparing rows", im.spool.count)
	var previous row
	return im.eachGoodRow(ctx, func(r row) error {
		if report.Rows%progressRows == 0 {
			progress(report.Rows)
		}
		report.count(r)
		price, previousPrice := r.GetOffer().GetPrice(), previous.GetOffer().GetPrice()
		switch {
		case r.GetItem().GetId() != previous.GetItem().GetId():
			report.Items++
			if sku := r.GetItem().GetSku(); formattedNumber.MatchString(sku) {
				report.Warnings.add("%s: sku: %q is kept as it is: if it was a plain number once, export it again as text, or it counts as another item",
					im.describe(r.place), sku)
			}
		case r.GetObservedAtMs() != previous.GetObservedAtMs():
		case r.GetOffer().GetFare() != nil: // These are the options of one search.
		case price.GetMinor() != previousPrice.GetMinor() || price.GetCurrency() != previousPrice.GetCurrency():
			report.Warnings.add("%s: %s %s, but %s has %s %s for the same item and time: history keeps the lower",
				im.describe(r.place), price.Decimal(), price.GetCurrency(),
				im.describe(previous.place), previousPrice.Decimal(), previousPrice.GetCurrency())
		}
		previous = r
		return nil
	}, func(r, owner row) {
		report.BadRows.add("%s: sku: %q has the same url as %q at %s, so their prices would merge: give each variant its own url, or leave url empty",
			im.describe(r.place), r.GetItem().GetSku(), owner.GetItem().GetSku(), im.describe(owner.place))
	})
}

func (r *Report) count(good row) {
	at := time.UnixMilli(good.GetObservedAtMs()).UTC()
	if r.Rows == 0 || at.Before(r.First) {
		r.First = at
	}
	if at.After(r.Last) {
		r.Last = at
	}
	r.Rows++
}

// eachGoodRow visits rows by item and time. A link belongs to the sku of its
// oldest row; rows that give it another go to clash, if that is set.
func (im *Import) eachGoodRow(ctx context.Context, visit func(row) error, clash func(r, owner row)) error {
	var owner row
	return im.spool.each(ctx, func(r row) error {
		switch item := r.GetItem(); {
		case item.GetSku() == "":
		case item.GetId() != owner.GetItem().GetId():
			owner = r
		case item.GetSku() != owner.GetItem().GetSku():
			if clash != nil {
				clash(r, owner)
			}
			return nil
		}
		return visit(r)
	})
}
