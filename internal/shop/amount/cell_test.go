package amount

import "testing"

func TestParseCell(t *testing.T) {
	type result struct {
		withPoint, withComma, symbol string
		proves                       DecimalMark
	}
	for text, want := range map[string]result{
		"1299":         {"1299", "1299", "", ""},
		"1 299 kr":     {"1299", "1299", "kr", ""},
		"1.299":        {"1.299", "1299", "", ""},
		"$1,299":       {"1299", "1.299", "$", ""},
		"0.299":        {"0.299", "0.299", "", Point},
		"1234,567":     {"1234.567", "1234.567", "", Comma},
		"1.234.567":    {"1234567", "1234567", "", Comma},
		"Rs.1,23,456":  {"123456", "123456", "Rs.", Point},
		"CHF 1’299.50": {"1299.50", "1299.50", "CHF", Point},
		"$.99":         {"0.99", "0.99", "$", Point},
		"5,- €":        {"5", "5", "€", ""},
	} {
		cell, ok := ParseCell(text)
		got := result{cell.Decimal(Point), cell.Decimal(Comma), cell.Symbol, cell.DecimalMark()}
		if !ok || got != want || cell.IsAmbiguous() != (want.withPoint != want.withComma) {
			t.Errorf("ParseCell(%q) = %v, %t; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "free", "-5", "(5)", "5-100", "5 10", "1.2.3", "1 234.567.890", "1234.567.890"} {
		if cell, ok := ParseCell(text); ok {
			t.Errorf("ParseCell(%q) = %v, want a refusal", text, cell)
		}
	}
}
