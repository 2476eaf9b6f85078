package importer

// convention decides a question about a whole file that has two answers, such as whether the day or the month comes
// first. The zero A is no answer.
type convention[A comparable] struct {
	// stated is the user's answer, which outranks the file's.
	stated A
	// observed is the answer that the file's values prove. It does not count if they conflict.
	observed    A
	conflicting bool
}

// observe records the answer that one value proves, if it proves any.
func (c *convention[A]) observe(answer A) {
	var none A
	if answer == none {
		return
	}
	if c.observed != none && c.observed != answer {
		c.conflicting = true
	}
	c.observed = answer
}

// resolve returns the answer for an ambiguous value, and whether there is one.
func (c *convention[A]) resolve() (A, bool) {
	var none A
	if c.stated != none || c.conflicting {
		return c.stated, c.stated != none
	}
	return c.observed, c.observed != none
}

// allows reports whether the answer that a value proves agrees with the user's.
func (c *convention[A]) allows(answer A) bool {
	var none A
	return c.stated == none || answer == none || c.stated == answer
}

// whyUnresolved says why resolve has no answer, as part of a message.
func (c *convention[A]) whyUnresolved() string {
	if c.conflicting {
		return "the file has both kinds"
	}
	return "no other row shows which"
}
