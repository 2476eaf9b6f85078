// Package demo plays a short story against a running stack: a shop on loopback,
// a shopper who watches its products, and a webhook that prints what arrives.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/shop"
	"github.com/pricetide/pricetide/pipeline"
)

// Options say what to show the newcomer, and where.
type Options struct {
	// API is the stack's base URL.
	API     string
	DataDir string
	Out     io.Writer
}

// Hasten shortens the waits to seconds, and allows the loopback shop.
func Hasten(cfg *config.Config) {
	cfg.Fetch.AllowPrivate = true
	cfg.Polling.Start, cfg.Polling.Floor, cfg.Polling.Ceiling = 2*time.Second, 2*time.Second, 2*time.Second
	cfg.Guard.ConfirmAfter = 3 * time.Second
	cfg.Notify.DigestWait, cfg.Notify.MinGap, cfg.Notify.Debounce, cfg.Notify.DailyCap = time.Second, 0, 10*time.Second, 0
}

type demo struct {
	Options
	p       *pipeline.Pipeline
	shop    shop.Shop
	shopURL string
}

// Run sets the scene and plays until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	d := &demo{Options: opts, p: p, shopURL: "http://" + listener.Addr().String()}
	mux := http.NewServeMux()
	mux.Handle("GET /", &d.shop)
	mux.HandleFunc("POST "+webhookPath, d.printMessage)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	defer server.Close()
	go func() { _ = server.Serve(listener) }() // It returns when closed.

	token, err := d.setScene(ctx)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return fmt.Errorf("set up the demo: %w", err)
	}
	d.say("A shopper watches %d products at %s. Meanwhile, try:\n"+
		"  curl -H 'Authorization: Bearer %s' %s/v1/watches\n"+
		"  pricetide sql --data %q 'SELECT title, min(low), max(high) FROM daily_prices GROUP BY title'",
		len(products), d.shopURL, token, d.API, d.DataDir)
	d.play(ctx)
	return nil
}

func (d *demo) say(format string, args ...any) {
	_, _ = fmt.Fprintf(d.Out, "\n%s  %s\n", time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}
