package rollup

import "slices"

// Rebuild folds a stored history anew with more readings, from any time. It
// gives the new head and what must be written over the stored rows and days. A
// day that is no longer known comes with no prices.
//
// Only the stored readings are trusted, so a history that was half written is mended.
func Rebuild(stored History, more []Reading) (Head, History) {
	readings := slices.Grow(slices.Clone(more), len(stored.Rows))
	storedRows := make(map[Key]Row, len(stored.Rows))
	for _, row := range stored.Rows {
		readings = append(readings, row.Reading)
		storedRows[row.Key()] = row
	}
	storedDays := make(map[int64]Prices, len(stored.Days))
	for _, day := range stored.Days {
		storedDays[day.Number] = day.Prices
	}

	head, whole := Head{}.Fold(Normalize(readings))

	var differences History
	for _, row := range whole.Rows {
		if storedRows[row.Key()] != row {
			differences.Rows = append(differences.Rows, row)
		}
	}
	for _, day := range whole.Days {
		if storedDays[day.Number] != day.Prices {
			differences.Days = append(differences.Days, day)
		}
		delete(storedDays, day.Number)
	}
	for _, day := range stored.Days {
		if _, unknown := storedDays[day.Number]; unknown {
			differences.Days = append(differences.Days, Day{Number: day.Number})
		}
	}
	return head, differences
}
