package match

import (
	"cmp"
	"math/bits"
)

const (
	basisPointsPerPercent = 100
	basisPointsPerWhole   = 100 * basisPointsPerPercent
)

// compareScaled compares amount with base changed by a percentage. It works in whole basis points and 128 bits,
// so that 98 is exactly 2% under 100 and no price overflows.
func compareScaled(amount, base int64, percent float64) int {
	factor := uint64(max(basisPointsPerWhole+percent*basisPointsPerPercent+0.5, 0))
	leftHigh, leftLow := bits.Mul64(uint64(amount), basisPointsPerWhole)
	rightHigh, rightLow := bits.Mul64(uint64(base), factor)
	return cmp.Or(cmp.Compare(leftHigh, rightHigh), cmp.Compare(leftLow, rightLow))
}

func isMoreThanUnder(amount, base int64, percent float64) bool {
	return compareScaled(amount, base, -percent) < 0
}

func isAtLeastUnder(amount, base int64, percent float64) bool {
	return amount < base && compareScaled(amount, base, -percent) <= 0
}

func isAtLeastOver(amount, base int64, percent float64) bool {
	return amount > base && compareScaled(amount, base, percent) >= 0
}
