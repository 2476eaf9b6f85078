package extract

import (
	"strings"

	"github.com/pricetide/pricetide/schemas"
)

// wall recognises a page that stands in for the product's. Read is what the chooser made of it.
func (d *document) wall(read Result) (result Result, found bool) {
	title := strings.ToLower(d.title)
	blocked := d.clues.challenge
	for _, opening := range [...]string{"just a moment", "attention required", "access denied", "robot check", "pardon our interruption"} {
		blocked = blocked || strings.HasPrefix(title, opening)
	}
	return Result{Status: schemas.Status_STATUS_BLOCKED, Cause: "the store answered with a bot check"}, blocked && read.Offer == nil
}
