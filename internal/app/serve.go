package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pricetide/pricetide/internal/api"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/web"
)

const (
	pingTimeout   = 2 * time.Second
	headerTimeout = 10 * time.Second
	bodyTimeout   = 5 * time.Minute
	idleTimeout   = 2 * time.Minute
	drainTimeout  = 5 * time.Second
)

// Listen takes the process's HTTP port.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("%s is already in use: stop the program that listens there, or pass another address with --listen", address)
	case err != nil:
		return nil, fmt.Errorf("%w: give --listen a host and port of this machine, such as 127.0.0.1:8080", err)
	}
	return listener, nil
}

func (pr *process) serve(ctx context.Context) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "alive") })
	mux.HandleFunc("GET /readyz", pr.ready)
	mux.Handle("GET /metrics", promhttp.HandlerFor(pr.metrics, promhttp.HandlerOpts{}))
	if pr.has(API) {
		if err := web.Register(mux); err != nil {
			return fmt.Errorf("load the web page: %w", err)
		}
		cfg := pr.Config
		sender := channel.New(channel.Options{
			AllowPrivate: cfg.Fetch.AllowPrivate, SMTP: channel.SMTP(smtpOf(cfg.SMTP)), PublicURL: cfg.PublicURL,
			FCM: channel.FCM(cfg.FCM), APNs: channel.APNs(cfg.APNs),
		})
		if err := sender.Check(); err != nil {
			return err
		}
		mux.Handle("/", api.New(api.Options{
			Pipeline: pr.pipeline, ClickHouse: pr.history, AllowPrivate: cfg.Fetch.AllowPrivate, FetchRate: cfg.Fetch.Rate, Limits: cfg.Limits, ConfirmEmail: cfg.SMTP.Confirm, Flights: cfg.Flights,
			PublicURL: cfg.PublicURL,
			Sender:    sender,
		}))
	}
	server := &http.Server{
		Handler: mux, ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(pr.Logger.Handler(), slog.LevelWarn),
	}

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(pr.Listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		return server.Close()
	}
	return nil
}

// ready leaves ClickHouse out: watches are taken and alerts are sent without it.
func (pr *process) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), pingTimeout)
	defer cancel()
	if err := pr.pipeline.Ping(ctx); err != nil {
		pr.Logger.WarnContext(ctx, "not ready", "cause", err)
		http.Error(w, "the broker or Redis does not answer", http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ready")
}
