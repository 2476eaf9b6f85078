package importer

import (
	"cmp"
	"fmt"
	"strings"
)

// normalizeTargets rewrites targets as plain decimals, by the decimal mark that the list as a whole shows.
func normalizeTargets(list []ListRow) {
	var decimal choice[decimalMark]
	for _, row := range list {
		if parsed, ok := parseAmount(row.Target); ok && row.Problem == nil {
			decimal.see(parsed.mark)
		}
	}
	for i := range list {
		if row := &list[i]; row.Problem == nil {
			row.Problem = row.normalizeTarget(decimal)
		}
	}
}

func (r *ListRow) normalizeTarget(decimal choice[decimalMark]) error {
	if r.Target == "" {
		r.Currency = ""
		return nil
	}
	parsed, ok := parseAmount(r.Target)
	if r.Currency == "" && isCurrency(parsed.symbol) {
		r.Currency = parsed.symbol
	}
	r.Currency = cmp.Or(currencyOfSymbol[r.Currency], strings.ToUpper(r.Currency))
	switch {
	case !ok, r.Currency == "" && !isTarget(r.Target):
		return fmt.Errorf("target_price: %.40q is not an amount above zero: write a decimal such as 19.99", r.Target)
	case r.Currency != "" && !symbolFits(parsed.symbol, r.Currency):
		return fmt.Errorf("target_price: %.40q does not look like an amount in %.10s: write the number alone, or correct the currency", r.Target, r.Currency)
	}
	mark := parsed.mark
	if parsed.ambiguous {
		var settled bool
		if mark, settled = decimal.settle(); !settled {
			return fmt.Errorf("target_price: %q may have decimals or grouped thousands, and %s: write it as 1234, or 1.2340", r.Target, decimal.doubt())
		}
	}
	r.Target = parsed.decimal(mark)
	return nil
}
