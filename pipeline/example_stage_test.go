package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// lowestPrices holds each item's lowest accepted price, by item id. Its values could be any Protobuf message.
var lowestPrices = pipeline.Table[*schemas.Money]{Stage: "record-lows", Name: "lowest"}

// findRecordLows compares the prices of a batch with the lowest that their items have had.
func findRecordLows(ctx context.Context, batch *pipeline.Batch[*schemas.PriceEvent]) error {
	var prices []*schemas.Price
	var keys []string
	for _, record := range batch.Records {
		if price := record.Event.GetPrice(); price.GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED {
			prices = append(prices, price)
			keys = append(keys, strconv.FormatUint(price.GetItem().GetId(), 10))
		}
	}
	lowest, err := lowestPrices.Load(ctx, batch.Tx, keys) // One round trip for the whole batch.
	if err != nil {
		return err // The batch comes again.
	}
	for i, price := range prices {
		key := keys[i]
		amount := price.GetOffer().GetPrice()
		if low := lowest[key]; low.GetCurrency() == amount.GetCurrency() && low.GetMinor() <= amount.GetMinor() {
			continue
		}
		lowest[key] = amount
		lowestPrices.Put(batch.Tx, key, amount)
		// Printing here and now would be repeated if the save failed.
		batch.Tx.AfterSave(func() { fmt.Println("new low for", price.GetItem().GetTitle()+":", amount.Decimal()) })
	}
	return nil
}

// A stage of your own remembers each item's lowest price. It needs a Redis, which $REDIS_URL names here.
func ExampleStage() {
	broker := kfake.MustCluster() // In production, name your brokers instead.
	defer broker.Close()
	redisOptions, err := redis.ParseURL(os.Getenv("REDIS_URL")) // Such as redis://localhost:6379.
	if err != nil {
		log.Panic(err)
	}
	redisClient := redis.NewClient(redisOptions)
	defer redisClient.Close()
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()

	p, err := pipeline.Connect(ctx, pipeline.Options{
		Kafka: []kgo.Opt{kgo.SeedBrokers(broker.ListenAddrs()...)},
		Redis: redisClient,
	})
	if err != nil {
		log.Panic(err)
	}
	defer p.Close()

	// In production, pricetide publishes the prices.
	positions, err := pipeline.Prices.Publish(ctx, p, kettleAt(3999), kettleAt(4499), kettleAt(3499))
	if err != nil {
		log.Panic(err)
	}

	stage := pipeline.Stage[*schemas.PriceEvent]{
		Name:   lowestPrices.Stage,
		Input:  pipeline.Prices,
		Handle: findRecordLows,
	}
	ended := make(chan error)
	go func() { ended <- stage.Run(ctx, p) }()
	if err := pipeline.Prices.Await(ctx, p, stage.Name, positions); err != nil {
		log.Panic(err)
	}

	// Any process can read the table. Route is the partition key, which for a product's prices is its item id.
	saved, err := lowestPrices.Peek(ctx, p, []pipeline.Lookup{{Route: "7", Key: "7"}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("saved:", saved[0].Decimal(), saved[0].GetCurrency())

	stop()
	if err := <-ended; err != nil {
		log.Panic(err)
	}
	// Output:
	// new low for Kettle: 39.99
	// new low for Kettle: 34.99
	// saved: 34.99 EUR
}

func kettleAt(cents int64) *schemas.PriceEvent {
	return &schemas.PriceEvent{Event: &schemas.PriceEvent_Price{Price: &schemas.Price{
		Item:         &schemas.Item{Id: 7, Store: "shop.example", Title: "Kettle"},
		ObservedAtMs: time.Now().UnixMilli(),
		Offer:        &schemas.Offer{Price: &schemas.Money{Minor: cents, Currency: "EUR"}},
		Verdict:      schemas.Verdict_VERDICT_ACCEPTED,
	}}}
}
