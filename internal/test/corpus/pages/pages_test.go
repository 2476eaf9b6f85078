package pages

import "testing"

func TestScore(t *testing.T) {
	priced := Page{Prices: []string{"9.5", "12 "}}
	var score Score
	for _, answer := range []struct {
		page  Page
		price string
		right bool
	}{{priced, "9.50", true}, {priced, "12.00", true}, {priced, "95", false}, {priced, "", false}, {Page{}, "1", false}, {Page{}, "", true}} {
		if score.Add(answer.page, answer.price) != answer.right {
			t.Errorf("%q for %v: want right to be %t", answer.price, answer.page.Prices, answer.right)
		}
	}
	if score != (Score{2, 2, 2}) || score.F1() != 0.5 {
		t.Errorf("got %#v", score)
	}
}
