// Package schemas defines the events on pricetide's topics, and money.
package schemas
