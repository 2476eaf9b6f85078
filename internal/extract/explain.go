package extract

// Candidate is an amount that was weighed, for people who ask why a price was chosen.
type Candidate struct {
	// Price is such as "19.99 EUR".
	Price string
	// Role is what the amount was taken for, such as "price", "list" or "member".
	Role     string
	Origin   Origin
	Evidence string
	Score    int
	// Chosen marks the winner, and Why says what spoke for or against this one.
	Chosen bool
	Why    string
}
