package importer

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // --time-zone must work where the system has no zone files.

	"github.com/pricetide/pricetide/internal/importer/rows"
)

// choice settles a question with two answers, such as whether day or month
// comes first. The zero A is no answer.
type choice[A comparable] struct {
	// stated is the user's answer, which outranks the file.
	stated A
	// shown is the answer of the file's values, void if they disagree.
	shown        A
	contradicted bool
}

func (c *choice[A]) see(answer A) {
	var none A
	if answer != none {
		c.contradicted = c.contradicted || c.shown != none && c.shown != answer
		c.shown = answer
	}
}

// settle gives the answer for a value that could be read either way.
func (c *choice[A]) settle() (A, bool) {
	var none A
	if c.stated != none || c.contradicted {
		return c.stated, c.stated != none
	}
	return c.shown, c.shown != none
}

// allows reports whether a value that can be read in one way only agrees with the user.
func (c *choice[A]) allows(answer A) bool {
	var none A
	return c.stated == none || answer == none || c.stated == answer
}

// doubt says why settle had no answer.
func (c *choice[A]) doubt() string {
	if c.contradicted {
		return "the file has both kinds"
	}
	return "no other row shows which"
}

// dialect is how one file spells dates and amounts.
type dialect struct {
	order   choice[dateOrder]
	decimal choice[decimalMark]
	zone    *time.Location

	// Neighbouring rows mostly share their time, so the last one is kept.
	lastText string
	lastDate date
	lastOK   bool
}

func statedDialect(opts Options) (dialect, error) {
	var d dialect
	switch order := dateOrder(strings.ToLower(opts.DateOrder)); order {
	case "", dayFirst, monthFirst:
		d.order.stated = order
	default:
		return d, fmt.Errorf("--date-order %q is not known: use dmy or mdy", opts.DateOrder)
	}
	switch opts.Decimal {
	case "":
	case ".", "point", "dot":
		d.decimal.stated = point
	case ",", "comma":
		d.decimal.stated = comma
	default:
		return d, fmt.Errorf("--decimal %q is not known: use point or comma", opts.Decimal)
	}
	var err error
	if d.zone, err = time.LoadLocation(opts.TimeZone); err != nil {
		return d, fmt.Errorf("--time-zone %q is not known: use a name such as Europe/Vienna", opts.TimeZone)
	}
	return d, nil
}

// learn takes note of the values in a row that can be read in one way only.
func (d *dialect) learn(r *record) {
	if r.problem != nil {
		return
	}
	if date, ok := d.date(r.fields[rows.ObservedAt]); ok {
		d.order.see(date.order)
	}
	r.keepOneKind()
	for _, column := range travelDates {
		if text := r.fields[column]; text != "" {
			if date, ok := parseDate(text); ok {
				d.order.see(date.order)
			}
		}
	}
	for column, text := range r.fields {
		if text != "" && rows.Column(column).IsAmount() && !r.exact[column] {
			if amount, ok := parseAmount(text); ok {
				d.decimal.see(amount.mark)
			}
		}
	}
}

func (d *dialect) date(text string) (date, bool) {
	if text != d.lastText {
		d.lastText = text
		d.lastDate, d.lastOK = parseDate(text)
	}
	return d.lastDate, d.lastOK
}

func (d *dialect) time(text string) (time.Time, *rows.FieldError) {
	date, problem := d.settledDate(rows.ObservedAt, text)
	return date.in(d.zone), problem
}

// settledDate reads a cell with the file's order of day and month.
func (d *dialect) settledDate(column rows.Column, text string) (date, *rows.FieldError) {
	const advice = "write it as 2024-03-01, or 2024-03-01 14:30:00+01:00"
	date, ok := d.date(text)
	switch {
	case text == "":
		return date, column.Errorf("missing: %s", advice)
	case !ok:
		return date, column.Errorf("%.50q is not a date: %s", text, advice)
	case !d.order.allows(date.order):
		return date, column.Errorf("%q does not fit --date-order %s: correct the date or the option", text, d.order.stated)
	case date.swappable:
		order, settled := d.order.settle()
		if !settled {
			return date, column.Errorf("%q may have the day or the month first, and %s: pass --date-order dmy or mdy", text, d.order.doubt())
		}
		if order == monthFirst {
			date.day, date.month = date.month, date.day
		}
	}
	return date, nil
}

// normalize rewrites a row's fields in the plain spelling that package rows reads.
func (d *dialect) normalize(r *record) *rows.FieldError {
	if code, ok := currencyOfSymbol[r.fields[rows.Currency]]; ok {
		r.fields[rows.Currency] = code
	}
	for _, column := range [...]rows.Column{rows.URL, rows.InStock, rows.Seller, rows.ListPrice, rows.CouponPrice, rows.GTIN} {
		if isPlaceholder(r.fields[column]) {
			r.fields[column] = ""
		}
	}
	for index, text := range r.fields {
		column := rows.Column(index)
		if text == "" || !column.IsAmount() {
			continue
		}
		if !r.exact[column] {
			var problem *rows.FieldError
			if r.fields[column], problem = d.amount(column, text, strings.ToUpper(r.fields[rows.Currency])); problem != nil {
				return problem
			}
		}
		// Shops export a list price of zero where there is none.
		if column != rows.Price && strings.Trim(r.fields[column], "0.") == "" {
			r.fields[column] = ""
		}
	}
	return d.normalizeTravelDates(r)
}

func (d *dialect) amount(column rows.Column, text, currencyCode string) (string, *rows.FieldError) {
	if strings.ContainsAny(text, "+-") && scientific.MatchString(text) {
		plain := rows.WithoutExponent(strings.Replace(text, ",", ".", 1))
		if _, fraction, _ := strings.Cut(plain, "."); len(fraction) < max(minorDigits(currencyCode), 1) {
			return "", column.Errorf("%.40q may have lost digits in a spreadsheet: export it again with the column formatted as a number", text)
		}
		return plain, nil
	}
	amount, ok := parseAmount(text)
	switch {
	case !ok:
		return "", column.Errorf("%.40q is not an amount above zero: write a decimal such as 19.99", text)
	case !symbolFits(amount.symbol, currencyCode):
		return "", column.Errorf("%.40q does not look like an amount in %s: write the number alone, or correct the currency", text, currencyCode)
	case !d.decimal.allows(amount.mark):
		return "", column.Errorf("%q does not fit --decimal %q: correct the amount or the option", text, d.decimal.stated)
	case !amount.ambiguous:
		return amount.decimal(amount.mark), nil
	}
	mark, settled := d.decimal.settle()
	if !settled && !d.decimal.contradicted && strings.Contains(amount.digits, ".") && minorDigits(currencyCode) == 3 {
		mark, settled = point, true // That is how such a currency is normally written.
	}
	if !settled {
		return "", column.Errorf("%q may have decimals or grouped thousands, and %s: pass --decimal point or comma", text, d.decimal.doubt())
	}
	return amount.decimal(mark), nil
}

// isPlaceholder knows what databases and spreadsheets write for an empty cell.
func isPlaceholder(text string) bool {
	switch text {
	case "-", "–", "—", `\N`, "NULL", "null", "None", "NA", "N/A", "n/a", "#N/A", "NaN", "nan":
		return true
	}
	return false
}
