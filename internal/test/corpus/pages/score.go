package pages

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/schemas"
)

// Score counts answers. A wrong price is both a false positive and a false negative.
type Score struct {
	TruePositives, FalsePositives, FalseNegatives int
}

// Add counts the decimal read from a page, empty for none, and reports whether it is right.
func (s *Score) Add(page Page, price string) (right bool) {
	if slices.ContainsFunc(page.Prices, func(accepted string) bool { return sameDecimal(accepted, price) }) {
		s.TruePositives++
		return true
	}
	if price != "" {
		s.FalsePositives++
	}
	if len(page.Prices) > 0 {
		s.FalseNegatives++
	}
	return price == "" && len(page.Prices) == 0
}

// Precision is the share of the prices given that are right.
func (s Score) Precision() float64 { return share(s.TruePositives, s.FalsePositives) }

// Recall is the share of the pages' prices that were found.
func (s Score) Recall() float64 { return share(s.TruePositives, s.FalseNegatives) }

// F1 is the harmonic mean of precision and recall.
func (s Score) F1() float64 { return share(2*s.TruePositives, s.FalsePositives+s.FalseNegatives) }

func (s Score) String() string {
	return fmt.Sprintf("price F1 %.3f, precision %.3f, recall %.3f (%d right, %d wrong)",
		s.F1(), s.Precision(), s.Recall(), s.TruePositives, s.FalsePositives)
}

func share(part, rest int) float64 { return float64(part) / float64(max(part+rest, 1)) }

func sameDecimal(a, b string) bool {
	x, errX := schemas.ParseTarget(strings.TrimSpace(a), "")
	y, errY := schemas.ParseTarget(b, "")
	return errX == nil && errY == nil && x.GetTenThousandths() == y.GetTenThousandths()
}
