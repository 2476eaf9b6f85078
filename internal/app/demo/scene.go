package demo

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	userName    = "demo"
	currency    = "USD"
	historyDays = 120
)

// product has amounts in cents. Without a target, it is watched for any drop.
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
	d.shop.Put(p.path(), fakeshop.Product{Title: p.title, SKU: p.sku, Price: cents(amount).Decimal(), Currency: currency})
}

// setScene gives the shopper's token.
func (d *Demo) setScene(ctx context.Context) (string, error) {
	writer, userID, now := catalog.NewWriter(d.p), catalog.UserID(userName), time.Now()
	_, token, err := writer.AddUser(ctx, userName, true)
	if errors.Is(err, catalog.ErrNameTaken) {
		token, err = d.clearScene(ctx, writer, userID)
	}
	if err != nil {
		return "", err
	}
	err = writer.PutChannel(ctx, &schemas.Channel{
		Id: ident.New(), UserId: userID, Kind: schemas.ChannelKind_CHANNEL_KIND_WEBHOOK,
		Address: d.shopURL + webhookPath, Secret: channel.NewSecret(), CreatedAtMs: now.UnixMilli(),
	})
	if err != nil {
		return "", err
	}
	for _, p := range products {
		d.setPrice(p, p.usual)
		page, err := link.Parse(d.shopURL + p.path())
		if err != nil {
			return "", err
		}
		history := historyOf(p, &schemas.Item{Id: page.ItemID, Store: page.Store, Url: page.URL, Sku: p.sku, Title: p.title}, now)
		if _, err := pipeline.Prices.Publish(ctx, d.p, &schemas.PriceEvent{Event: &schemas.PriceEvent_History{History: history}}); err != nil {
			return "", err
		}
		watch := &schemas.Watch{
			Id: catalog.NewWatchID(userID, page.ItemID), UserId: userID, CreatedAtMs: now.UnixMilli(), Item: &schemas.Item{Id: page.ItemID, Store: page.Store, Url: page.URL},
		}
		if p.target != 0 {
			watch.Target = &schemas.Target{TenThousandths: cents(p.target).TenThousandths()}
		}
		if err := writer.PutWatch(ctx, watch); err != nil {
			return "", err
		}
	}
	return token, d.watchFlight(ctx, writer, userID)
}

// clearScene removes what an earlier demo in the same folder left, whose shop is gone.
func (d *Demo) clearScene(ctx context.Context, writer *catalog.Writer, userID uint64) (string, error) {
	view := catalog.New(d.p.Redis())
	watches, _, watchesErr := view.Watches(ctx, userID, "", catalog.MaxPage)
	flights, _, flightsErr := view.FlightWatches(ctx, userID, "", catalog.MaxPage)
	channels, channelsErr := view.Channels(ctx, userID)
	err := errors.Join(watchesErr, flightsErr, channelsErr, writer.DeleteWatches(ctx, append(watches, flights...)), writer.RevokeTokens(ctx, userID))
	for _, old := range channels {
		err = errors.Join(err, writer.DeleteChannel(ctx, userID, old.GetId()))
	}
	if err != nil {
		return "", err
	}
	return writer.AddToken(ctx, userID)
}

// historyOf invents a price that moves every week or two, and is the usual one lately.
func historyOf(p product, item *schemas.Item, now time.Time) *schemas.History {
	random := rand.New(rand.NewPCG(uint64(p.usual), 0)) // The same story every time.
	history := &schemas.History{Item: item}
	add := func(daysAgo int, amount int64) {
		history.Readings = append(history.Readings, &schemas.Reading{
			ObservedAtMs: now.AddDate(0, 0, -daysAgo).UnixMilli(), Offer: &schemas.Offer{Price: cents(amount), Stock: schemas.Stock_STOCK_IN},
		})
	}
	for daysAgo := historyDays; daysAgo > 10; daysAgo -= 5 + random.IntN(10) {
		add(daysAgo, p.usual*int64(92+random.IntN(18))/10_000*100-1)
	}
	add(9, p.usual)
	add(1, p.usual)
	return history
}
