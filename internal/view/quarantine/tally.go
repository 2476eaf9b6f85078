package quarantine

import "fmt"

// Tally is what accepting a store's quarantined prices would do.
type Tally struct {
	Prices        int  `json:"quarantined_prices"`
	PricesAtLeast bool `json:"quarantined_prices_at_least" doc:"The count stopped at 10,000 items, so there may be more."`
	People        int  `json:"people_to_tell" doc:"Users with an active watch that a quarantined price would fire, if it were accepted."`
	PeopleAtLeast bool `json:"people_to_tell_at_least" doc:"The count stopped at 10,000 items or watches, so there may be more."`
}

// PricesInWords gives, for instance, "at least 10000 prices".
func (t Tally) PricesInWords() string { return inWords(t.Prices, t.PricesAtLeast, "price", "prices") }

// PeopleInWords gives, for instance, "1 person".
func (t Tally) PeopleInWords() string { return inWords(t.People, t.PeopleAtLeast, "person", "people") }

// InWords gives a tally as a sentence.
func (t Tally) InWords() string {
	return fmt.Sprintf("Quarantined: %s. If accepted, %s would be told.", t.PricesInWords(), t.PeopleInWords())
}

func inWords(count int, atLeast bool, one, many string) string {
	words := fmt.Sprint(count, " ", many)
	if count == 1 {
		words = "1 " + one
	}
	if atLeast {
		return "at least " + words
	}
	return words
}
