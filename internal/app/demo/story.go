package demo

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

// priceChange is one step of the story. It comes a while after the step before it, and is announced if it has a note.
type priceChange struct {
	after   time.Duration
	product product
	price   int64
	note    string
}

var story = []priceChange{
	{6 * time.Second, headphones, 184_99, "That is under the shopper's target of 190."},
	{8 * time.Second, laptop, 12_99, "A slip of the decimal point: pricetide holds it and checks again."},
	{5 * time.Second, laptop, laptop.usual, "The slip is gone, and nobody was told."},
	{6 * time.Second, kettle, 59_00, "The shopper named no target, but this is its lowest in 30 days."},
	{10 * time.Second, shoes, 69_95, "Half price is held too. This one lasts, so it is told."},
	{time.Minute, headphones, headphones.usual, "The sale is over, so the watch is armed again."},
	{time.Second, kettle, kettle.usual, ""},
	{time.Second, shoes, shoes.usual, ""},
}

// playStory repeats the story until ctx ends.
func (d *Demo) playStory(ctx context.Context) {
	for i := 0; ; i++ {
		next := story[i%len(story)]
		if retry.Sleep(ctx, next.after) != nil {
			return
		}
		d.setPrice(next.product, next.price)
		if next.note != "" {
			d.say("The shop sets %q to %s. %s", next.product.title, cents(next.price).Decimal(), next.note)
		}
	}
}
