// Package schemas defines the events on pricetide's topics, and money. Package pipeline reads and writes them.
//
// The types are generated from the .proto files in this folder, which other languages can use too:
//
//   - users.proto has [UserEvent] and [Watch]: who watches what.
//   - prices.proto has [Observation], [ChangeEvent] and [PriceEvent]: a price from its check to the guard's verdict.
//   - alerts.proto has [Alert] and [DeliveryEvent]: the watches that fired, and the messages that were sent.
//
// Ids are 63-bit numbers, and times are Unix milliseconds. [Money] is a whole number of a currency's minor units:
// see [ParseMoney] and [Money.Decimal].
package schemas
