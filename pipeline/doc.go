// Package pipeline lets a Go program read and write pricetide's topics, and run code of its own
// in the consumer loop that pricetide's stages run in. The events are in package schemas.
//
// # Where to start
//
// [Connect] gives a [Pipeline], which nearly everything else takes. Each topic is a variable, such as [Prices]
// or [Alerts], and [Topic.Publish] writes to it. There are two ways to consume one:
//
//   - A [Sink] hands batches of events to a function. Use it if the effects are in another system,
//     as those of a notifier or an exporter are.
//   - A [Stage] also keeps state in Redis, as [Table] values and timers, and can [Topic.Emit] events.
//     Use it if handling an event depends on earlier ones.
//
// Each has a complete example. Both run in a consumer group of their own, beside pricetide's stages,
// and processes that run the same one share its partitions.
//
// # Guarantees
//
// Events come in order within a partition, and at least once. A Sink must make its own effects idempotent.
// A Stage gets that from this package: all that it does through its [Tx] is saved in one step with the input offset.
//
// A batch whose handler returns an error is retried, never skipped. A record that cannot be decoded, is invalid,
// or makes the handler panic goes to the [DeadLetters] topic. A consumer that has work and makes no progress
// is restarted: the handler's context ends, and a call that ignores that is abandoned.
//
// # When a server loses data
//
// A Stage notices that Redis or the broker has gone back in time, and rewinds. [Recovery] adds hooks to that,
// and a [Destination] gives a Sink the same ability. If a Stage's state is lost altogether,
// [Topic.Replay] and [Topic.Restore] rebuild it.
package pipeline
