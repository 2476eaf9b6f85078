package demo

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const webhookPath = "/webhook"

// beat is one price change, some time after the beat before it.
type beat struct {
	after   time.Duration
	product product
	price   int64
	note    string
}

var story = []beat{
	{6 * time.Second, headphones, 184_99, "That is under the shopper's target of 190."},
	{8 * time.Second, laptop, 12_99, "A slip of the decimal point: pricetide holds it and checks again."},
	{5 * time.Second, laptop, laptop.usual, "The slip is gone, and nobody was told."},
	{6 * time.Second, kettle, 59_00, "The shopper named no target, but this is its lowest in 30 days."},
	{10 * time.Second, shoes, 69_95, "Half price is held too. This one lasts, so it is told."},
	{time.Minute, headphones, headphones.usual, "The sale is over, so the watch is armed again."},
	{time.Second, kettle, kettle.usual, ""},
	{time.Second, shoes, shoes.usual, ""},
}

// play repeats the story until ctx ends.
func (d *Demo) play(ctx context.Context) {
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

func (d *Demo) printMessage(w http.ResponseWriter, r *http.Request) {
	var message struct {
		Notifications []struct {
			Title, Currency, Reason, Detail string
			Price                           json.Number
			PreviousPrice                   json.Number `json:"previous_price"`
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	for _, n := range message.Notifications {
		// The shopper is an admin, and so also hears of stalls and repairs.
		if n.Price == "" {
			d.say("NOTICE by webhook (%s): %s", n.Reason, n.Detail)
			continue
		}
		d.say("ALERT by webhook: %q fell from %s to %s %s (%s).", n.Title, n.PreviousPrice, n.Price, n.Currency, n.Reason)
	}
}
