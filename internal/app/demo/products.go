package demo

import (
	"math/rand/v2"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
	"github.com/pricetide/pricetide/schemas"
)

const currency = "USD"

// product is an item in the shop, with its usual price and the shopper's target in cents.
// Without a target, it is watched for any drop.
type product struct {
	sku, title    string
	usual, target int64
}

var (
	headphones = product{"headphones", "Noise-cancelling headphones", 219_99, 190_00}
	laptop     = product{"laptop", "14-inch laptop", 1299_00, 1100_00}
	kettle     = product{"kettle", "Gooseneck kettle", 79_00, 0}
	shoes      = product{"shoes", "Trail running shoes", 139_95, 99_00}
	products   = []product{headphones, laptop, kettle, shoes}
)

func (p product) path() string { return "/products/" + p.sku }

func cents(amount int64) *schemas.Money { return &schemas.Money{Minor: amount, Currency: currency} }

func (d *Demo) setPrice(p product, amount int64) {
	d.shop.Put(p.path(), fakeshop.Product{
		Title:    p.title,
		SKU:      p.sku,
		Price:    cents(amount).Decimal(),
		Currency: currency,
	})
}

// The shape of an invented price history.
const (
	historyDays = 120
	// The price last moves more than this many days ago, and is then the usual one.
	settledDays = 10
	// The price moves after minGapDays, plus less than gapSpreadDays.
	minGapDays    = 5
	gapSpreadDays = 10
	// It moves to lowestPercent of the usual price, plus less than percentSpread.
	lowestPercent = 92
	percentSpread = 18
)

// inventHistory gives a price that moves every week or two, and has lately been the usual one.
func (p product) inventHistory(now time.Time) []*schemas.Reading {
	random := rand.New(rand.NewPCG(uint64(p.usual), 0)) // A fixed seed gives the same history every time.
	var readings []*schemas.Reading
	add := func(daysAgo int, amount int64) {
		readings = append(readings, &schemas.Reading{
			ObservedAtMs: now.AddDate(0, 0, -daysAgo).UnixMilli(),
			Offer:        &schemas.Offer{Price: cents(amount), Stock: schemas.Stock_STOCK_IN},
		})
	}
	for daysAgo := historyDays; daysAgo > settledDays; daysAgo -= minGapDays + random.IntN(gapSpreadDays) {
		percent := int64(lowestPercent + random.IntN(percentSpread))
		dollars := p.usual * percent / 100 / 100
		add(daysAgo, dollars*100-1) // The price ends in 99 cents.
	}
	add(settledDays-1, p.usual)
	add(1, p.usual)
	return readings
}
