package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// A sink of your own reads every alert, beside the built-in notifier.
func ExampleSink() {
	broker := kfake.MustCluster() // In production, name your brokers instead.
	defer broker.Close()
	redisClient := redis.NewClient(&redis.Options{}) // A Sink keeps nothing in Redis, and runs without one.
	defer redisClient.Close()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	p, err := pipeline.Connect(ctx, pipeline.Options{
		Kafka: []kgo.Opt{kgo.SeedBrokers(broker.ListenAddrs()...)},
		Redis: redisClient,
	})
	if err != nil {
		log.Panic(err)
	}
	defer p.Close()
	alert := &schemas.Alert{Id: 1, WatchId: 2, UserId: 3, Item: &schemas.Item{Title: "Kettle"}}
	if _, err := pipeline.Alerts.Publish(ctx, p, alert); err != nil {
		log.Panic(err)
	}

	printer := pipeline.Sink[*schemas.Alert]{
		Name:  "printer",
		Input: pipeline.Alerts,
		Handle: func(_ context.Context, records []pipeline.Record[*schemas.Alert]) error {
			for _, record := range records {
				// An alert can come twice, with the same id.
				fmt.Println("alert", record.Event.GetId(), "for", record.Event.GetItem().GetTitle())
			}
			stop() // One batch is enough here.
			return nil
		},
	}
	if err := printer.Run(ctx, p); err != nil {
		log.Panic(err)
	}
	// Output: alert 1 for Kettle
}
