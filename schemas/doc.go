// Package schemas defines the events on pricetide's topics, and money.
package schemas

//go:generate go run github.com/bufbuild/buf/cmd/buf@v1.75.0 generate
