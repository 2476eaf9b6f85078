package match

import "testing"

func TestTargets(t *testing.T) {
	const met, repeat = ReasonTargetMet, ReasonAlreadyAlerted
	one := func(steps ...step) timeline { return timeline{targets: []int64{10000}, steps: steps} }
	first := step{minor: 9000, want: met}
	playAll(t, map[string]timeline{
		"four shoppers": {targets: []int64{18000, 18499, 19000, 20000}, steps: []step{
			{hour: 0, minor: 21999, want: "- - - -"},
			{hour: 5, minor: 18499, want: "- target_met target_met target_met"},
			{hour: 5, minor: 18499, want: "- - - -"},
			{hour: 10, minor: 18498, want: "- already_told already_told already_told"},
			{hour: 15, minor: 17999, want: "target_met target_met target_met target_met"},
			{hour: 20, minor: 21999, want: "- - - -"},
			{hour: 25, minor: 18499, want: "- target_met target_met target_met"},
		}},
		"again at exactly 2% less":      one(first, step{hour: 5, minor: 8821, want: repeat}, step{hour: 6, minor: 8820, want: met}),
		"debounce waits, then alerts":   one(first, step{hour: 1, minor: 8000, want: ReasonDebounce}, step{hour: 4, want: met}, step{hour: 9}),
		"a further third does not wait": one(first, step{hour: 1, minor: 6001, want: ReasonDebounce}, step{hour: 2, minor: 6000, want: met}),
		"debounce outlasts the deal":    one(first, step{hour: 1, minor: 8000, want: ReasonDebounce}, step{hour: 2, minor: 9000, want: repeat}),
		"re-arms at exactly 2% over": one(first, step{hour: 5, minor: 10199}, step{hour: 6, minor: 9000, want: repeat},
			step{hour: 7, minor: 10200}, step{hour: 8, minor: 10000, want: met}),
		"re-armed, but debounced": one(first, step{hour: 1, minor: 11000}, step{hour: 2, minor: 9000, want: ReasonDebounce}),
		"re-armed long ago":       one(first, step{hour: 1, minor: 11000}, step{hour: 2, minor: 10001}, step{hour: 2000, minor: 9000, want: met}),
		"sold out":                one(step{minor: 9000, stock: soldOut}, step{hour: 1, minor: 9000, want: met}),
		"selling out is no rise":  one(first, step{hour: 5, minor: 20000, stock: soldOut}, step{hour: 6, minor: 9000, want: repeat}),
		"another seller":          one(step{minor: 11000}, step{hour: 1, minor: 9000, seller: "Outlet", want: met}),
		"a fall waits":            one(step{minor: 11000}, step{hour: 1, minor: 9000, verdict: unconfirmed}, step{hour: 1, minor: 9000, want: met}),
		"a deal holds under a fall that waits": one(step{minor: 9000, paused: true, want: ReasonStorePaused},
			step{hour: 1, minor: 8000, verdict: unconfirmed, want: met}),
		"a transient rise re-arms nothing": one(first, step{hour: 5, minor: 12000}, step{hour: 6, minor: 9000, afterTransient: true, want: repeat}),
		"a first price waits":              one(step{minor: 9000, verdict: unconfirmed}, first),
		"a paused store waits":             one(step{minor: 9000, paused: true, want: ReasonStorePaused}, step{hour: 1, want: met}),
		"currencies take turns":            one(first, step{hour: 5, minor: 9000, currency: "EUR", want: ReasonOtherCurrency}, step{hour: 10, minor: 9000, want: repeat}),
		"a target's own currency":          {targets: []int64{10000}, currency: "EUR", steps: []step{{minor: 9000}, {hour: 1, minor: 9000, currency: "EUR", want: met}}},
		"withdrawn, then sent":             one(first, step{withdraw: true, want: met}, step{withdraw: true, want: met}, step{}),
		"withdrawn across a retraction": one(first, step{hour: 1, minor: 8000, withdraw: true, want: met},
			step{hour: 1, minor: 8000, verdict: glitch, withdraw: true, want: met}),
		"a retracted rise is no rise": one(first, step{hour: 5, minor: 20000}, step{hour: 5, minor: 20000, verdict: glitch}, step{hour: 6, minor: 8999, want: repeat}),
		"a held rise is doubt": one(step{minor: 9000, paused: true, want: ReasonStorePaused}, step{hour: 1, minor: 20000, verdict: held},
			step{hour: 1, minor: 20000, verdict: glitch, want: met}),
		"a held drop is silent":        one(step{minor: 20000}, step{hour: 1, minor: 900, verdict: held}, step{hour: 1, minor: 900, verdict: glitch}),
		"an import never alerts":       one(step{minor: 20000}, step{hour: 1, minor: 9000, imported: true}, step{hour: 2}),
		"an older import is no price":  one(step{hour: 5, minor: 9000, want: met}, step{hour: 1, minor: 20000, imported: true}, step{hour: 6, withdraw: true, want: met}),
		"nor one before a quiet check": one(first, step{hour: 48, minor: 9000, verdict: seenAgain}, step{hour: 24, minor: 20000, imported: true, withdraw: true, want: met}),
		"a check wins the item back":   one(step{minor: 9000, imported: true}, step{hour: 1, minor: 9000, verdict: seenAgain, want: met}),
	})
}

func TestAnyDrop(t *testing.T) {
	const low, mean, big = ReasonNewLow, ReasonBelowMean, ReasonBigDrop
	one := func(steps ...step) timeline { return timeline{targets: []int64{anyDrop}, steps: steps} }
	usual, dear, cheap := step{hour: 1, minor: 10000}, step{minor: 100000}, step{minor: 5000}
	fall := step{hour: 1, minor: 90000, want: big}
	playAll(t, map[string]timeline{
		"a new low":                 one(usual, step{hour: 73, minor: 9800, want: low}),
		"a low from the start":      one(usual, step{hour: 2, minor: 9800, want: low}),
		"a big drop from the start": one(step{minor: 8000}, step{hour: 1, minor: 3000, want: big}),
		"no drop from a price that was never confirmed": one(step{minor: 8000, verdict: unconfirmed}, step{hour: 1, minor: 7000}),
		"the mean needs history":                        one(cheap, step{hour: 2, minor: 10000}, step{hour: 4, minor: 6000}),
		"one reading of 160":                            one(usual, step{hour: 2, minor: 16000}, step{hour: 900, minor: 10000, afterTransient: true}),
		"flaps above the usual price": one(dear, step{hour: 10, minor: 106000}, step{hour: 20, minor: 100000},
			step{hour: 30, minor: 106000}, step{hour: 75, minor: 100000}),
		"a drop during another currency": one(dear, step{hour: 100, minor: 85000, currency: "EUR"}, step{hour: 124, minor: 70000, want: low}),
		"a drop within a period of another currency": one(dear, step{hour: 100, minor: 85000, currency: "EUR"},
			step{hour: 110, minor: 59500, currency: "EUR"}, step{hour: 124, minor: 70000, want: low}),
		"a second period of another currency": one(dear, step{hour: 10, minor: 85000, currency: "EUR"}, step{hour: 50, minor: 100000},
			step{hour: 200, minor: 50000, want: low}, step{hour: 210, minor: 42500, currency: "EUR"}),
		"a drop after a change of currency": one(dear, step{hour: 100, minor: 85000, currency: "EUR"},
			step{hour: 172, minor: 59500, currency: "EUR", want: low}),
		"a deal that wavers": one(usual, step{hour: 100, minor: 5500, want: low}, step{hour: 105, minor: 5000, want: low},
			step{hour: 110, minor: 5500}, step{hour: 115, minor: 5000}),
		"a second drop half ends before it is sent": one(dear, fall, step{hour: 2, minor: 65000, want: ReasonDebounce},
			step{hour: 3, minor: 70000, want: ReasonDebounce}, step{hour: 5, want: big}),
		"too small a step":           one(usual, step{hour: 73, minor: 9801}),
		"a low within 30 days":       one(cheap, usual, step{hour: 720, minor: 9500}),
		"a low before that":          one(cheap, usual, step{hour: 721, minor: 9500, want: low}),
		"10% under the mean":         one(cheap, usual, step{hour: 200, minor: 9000}),
		"more than 10%":              one(cheap, usual, step{hour: 200, minor: 8999, want: mean}),
		"a brief rise and back":      one(usual, step{hour: 199, minor: 14000}, step{hour: 200, minor: 10000}),
		"50 dollars":                 one(step{minor: 9}, step{hour: 1, minor: 100000}, step{hour: 9, minor: 95000}),
		"more than 50":               one(dear, step{hour: 1, minor: 94999, want: big}),
		"any currency":               one(step{minor: 900, currency: "JPY"}, step{hour: 1, minor: 800, currency: "JPY", want: big}),
		"another seller":             one(dear, step{hour: 100, minor: 50000, seller: "Outlet"}),
		"back from a dearer seller":  one(dear, step{hour: 1, minor: 120000, seller: "Outlet"}, step{hour: 2, minor: 70000, want: big}),
		"back from a cheaper seller": one(dear, step{hour: 1, minor: 60000, seller: "Outlet"}, step{hour: 2, minor: 70000}),
		"the end of a steep rise":    one(usual, step{hour: 240, minor: 25000}, step{hour: 254, minor: 10000}),
		"another currency":           one(step{minor: 100000, currency: "EUR"}, step{hour: 100, minor: 50000}),
		"sold out, then cheaper":     one(dear, step{hour: 1, minor: 90000, stock: soldOut}, step{hour: 2, minor: 90000, want: big}),
		"a held drop too small":      one(cheap, usual, step{hour: 2, minor: 5500, verdict: held}, step{hour: 2, minor: 5500, want: ReasonSmallDrop}),
		"imports are history":        one(step{minor: 10000, imported: true}, step{hour: 100, minor: 9000, want: low}),
		"a retracted currency":       one(dear, step{hour: 1, minor: 5, currency: "EUR"}, step{hour: 1, minor: 5, currency: "EUR", verdict: glitch}, step{hour: 2, minor: 90000, want: big}),
		"re-arms after a week at less than the old price": one(dear, step{hour: 1, minor: 50000, want: big}, step{hour: 9, minor: 80000},
			step{hour: 200, minor: 60000, want: mean}),
		"re-arms within a tenth of the drop from the old price": one(dear, step{hour: 1, minor: 80000, want: big}, step{hour: 2, minor: 97999}, step{hour: 20, minor: 80000, want: ReasonAlreadyAlerted},
			step{hour: 21, minor: 98000}, step{hour: 22, minor: 80000, want: big}),
		"a waiting drop eases": one(dear, fall, step{hour: 2, minor: 80000, want: ReasonDebounce},
			step{hour: 3, minor: 79999, want: ReasonDebounce}, step{hour: 5, want: big}),
		"an unsent drop half ends": one(dear, step{hour: 1, minor: 50000, paused: true, want: ReasonStorePaused}, step{hour: 2, minor: 70000, want: big}),
		"an unsent drop ends":      one(dear, step{hour: 1, minor: 50000, paused: true, want: ReasonStorePaused}, step{hour: 2, minor: 99000}),
		"a sent drop half ends":    one(dear, step{hour: 1, minor: 50000, want: big}, step{hour: 6, minor: 70000}),
		"a sent drop eases":        one(dear, fall, step{hour: 6, minor: 88500}),
		"a drop before a watch":    {targets: []int64{anyDrop}, createdHour: 2, steps: []step{dear, {hour: 1, minor: 90000}, {hour: 3, minor: 89999}}},
	})
}

func TestBackInStock(t *testing.T) {
	const back = ReasonBackInStock
	one := func(steps ...step) timeline { return timeline{targets: []int64{1}, backInStock: true, steps: steps} }
	out, in := step{minor: 100, stock: soldOut}, step{hour: 1, minor: 100, want: back}
	playAll(t, map[string]timeline{
		"never out":                            one(step{minor: 100}, step{hour: 1, minor: 90}),
		"first seen sold out, without a price": one(step{minor: 100, afterSoldOut: true, verdict: unconfirmed}, step{minor: 100, afterSoldOut: true, want: back}),
		"at a price that moves while it waits": one(out, step{hour: 1, minor: 100, verdict: unconfirmed}, step{hour: 2, minor: 101, want: back}),
		"with no word of stock":                one(out, step{hour: 1, minor: 100, unstated: true, want: back}),
		"once":                                 one(out, in, step{hour: 9, minor: 90}),
		"flapping, then dearer": one(out, in, step{hour: 2, minor: 100, stock: soldOut}, step{hour: 3, minor: 100, want: ReasonDebounce},
			step{hour: 4, minor: 110, want: ReasonDebounce}, step{hour: 5, want: back}),
	})
}
