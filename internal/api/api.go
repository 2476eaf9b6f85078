// Package api serves pricetide over HTTP, as JSON under /v1.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/chartcache"
	"github.com/pricetide/pricetide/internal/view/health"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/stores"
	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	documentPath = "/v1/openapi.json"
	// maxBodyBytes and requestTimeout bound every operation that sets no limits of its own.
	maxBodyBytes   = 64 << 10
	requestTimeout = 10 * time.Second
)

// Options are what the API stands on.
type Options struct {
	Pipeline *pipeline.Pipeline
	// Latest reads current prices.
	Latest latest.View
	// ClickHouse is read for history, sparklines, routes and notifications.
	ClickHouse *warehouse.DB
	// Sender judges the addresses of new channels.
	Sender *channel.Sender
	// Health, if set, says which parts of the installation have stalled.
	Health *health.Monitor
	// ConfirmEmail has the owner of an address agree before it gets alerts, unless an admin adds it.
	ConfirmEmail bool
	// AllowPrivate lets watches name private and loopback addresses.
	AllowPrivate bool
	// FetchRate is the requests a second that a store may get. Zero takes the default.
	FetchRate float64
	// PublicURL is where users reach this installation. It may be empty.
	PublicURL string
	// Limits that are zero take their defaults.
	Limits config.Limits
	// Flights says whether fares are searched for, and in which currency.
	Flights config.Flights
}

type server struct {
	api          huma.API
	pipeline     *pipeline.Pipeline
	latest       latest.View
	catalog      *catalog.Catalog
	writer       *catalog.Writer
	clickHouse   *warehouse.DB
	charts       *chartcache.Cache
	stores       *stores.Directory
	sender       *channel.Sender
	confirmEmail bool
	allowPrivate bool
	limits       config.Limits
	logger       *slog.Logger
	browsers     browsers
	requests     requestCounter
	// fareCurrency is that of an alert which names none. It is empty if there is no provider.
	fareCurrency string
}

// New gives the handler of /v1 and /openapi.json. It answers any other path with a problem.
func New(opts Options) http.Handler {
	mux, defaults := http.NewServeMux(), config.Default().Limits
	// Requests of one moment share their round trips to Redis. It fails only for options, and there are none.
	shared, _ := opts.Pipeline.Redis().AutoPipeline()
	s := &server{
		api:          humago.New(mux, humaConfig()),
		pipeline:     opts.Pipeline,
		latest:       opts.Latest,
		catalog:      catalog.New(shared),
		writer:       catalog.NewWriter(opts.Pipeline),
		clickHouse:   opts.ClickHouse,
		charts:       chartcache.New(shared),
		stores:       stores.New(opts.Pipeline, opts.Latest, cmp.Or(opts.FetchRate, config.Default().Fetch.Rate)),
		sender:       opts.Sender,
		confirmEmail: opts.ConfirmEmail,
		allowPrivate: opts.AllowPrivate,
		limits: config.Limits{
			WatchesPerUser:    cmp.Or(opts.Limits.WatchesPerUser, defaults.WatchesPerUser),
			ChannelsPerUser:   cmp.Or(opts.Limits.ChannelsPerUser, defaults.ChannelsPerUser),
			RequestsPerMinute: cmp.Or(opts.Limits.RequestsPerMinute, defaults.RequestsPerMinute),
		},
		logger:   opts.Pipeline.Logger(),
		browsers: browsersAt(opts.PublicURL),
	}
	if opts.Flights.HasProvider() {
		s.fareCurrency = opts.Flights.Currency
	}
	s.routeUsers()
	s.routeSession()
	s.routeTokens()
	s.routeSparklines()
	s.routeChannels()
	s.routeEmailLinks(mux)
	s.routeWatches()
	s.routeAlerts()
	s.routeFares()
	s.routeItems()
	s.routeObservations()
	s.routeNotifications()
	s.routeStores()
	s.routeStatus(opts.Health)

	document := serveDocument(s.api.OpenAPI())
	mux.Handle("GET "+documentPath, document)
	mux.Handle("GET /openapi.json", document)
	mux.Handle("/", unrouted(mux))
	return mux
}

// humaConfig leaves out the library's extras: a docs page that loads from a CDN, and $schema links.
func humaConfig() huma.Config {
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "pricetide", Version: "1"},
			Components: &huma.Components{
				SecuritySchemes: map[string]*huma.SecurityScheme{
					"token":   {Type: "http", Scheme: "bearer"},
					"session": {Type: "apiKey", In: "cookie", Name: sessionCookie},
				},
			},
			Security: []map[string][]string{{"token": {}}, {"session": {}}},
		},
		Formats:                      huma.DefaultFormats,
		Transformers:                 []huma.Transformer{tidyProblems},
		RejectUnknownQueryParameters: true,
	}
}

// operation describes a route.
type operation struct {
	huma.Operation
	adminOnly bool
	anonymous bool
	// timeout defaults to requestTimeout.
	timeout time.Duration
}

// describe starts an operation from a pattern such as "GET /v1/me".
func describe(pattern, id, summary string) operation {
	method, path, _ := strings.Cut(pattern, " ")
	return operation{Operation: huma.Operation{Method: method, Path: path, OperationID: id, Summary: summary, MaxBodyBytes: maxBodyBytes}}
}

func (o operation) answering(status int) operation {
	o.DefaultStatus = status
	return o
}

func (o operation) forAdmins() operation {
	o.adminOnly, o.Description = true, "Needs an admin's token."
	return o
}

// forAnyone leaves it to the operation to find out who calls.
func (o operation) forAnyone() operation {
	o.anonymous, o.Security = true, []map[string][]string{{}}
	return o
}

// route is the only way that operations are added, so none lacks a token check, a deadline or safe errors.
func route[In, Out any](s *server, op operation, handle func(context.Context, caller, *In) (*Out, error)) {
	op.Middlewares = huma.Middlewares{s.admit(op)}
	huma.Register(s.api, op.Operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, callerOf(ctx), in)
		if err != nil {
			if _, ready := errors.AsType[huma.HeadersError](err); ready {
				return nil, err
			}
			return nil, s.explain(ctx, err)
		}
		return out, nil
	})
}

// schemaOf adds a type to the document, for a body that the library does not see.
func schemaOf[T any](s *server) *huma.Schema {
	return s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func serveDocument(document *huma.OpenAPI) http.HandlerFunc {
	encoded, err := json.Marshal(document)
	if err != nil {
		panic(err) // It is made of this package's types alone.
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		_, _ = w.Write(encoded) // Fails only if the client has left.
	}
}

// unrouted answers with problems where the mux would with plain text.
func unrouted(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		for _, method := range [...]string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
				allowed = append(allowed, method)
			}
		}
		if len(allowed) == 0 {
			writeProblem(w, problem(http.StatusNotFound, "there is no route %.100q: %s lists them all", r.URL.Path, documentPath))
			return
		}
		methods := strings.Join(allowed, ", ")
		w.Header().Set("Allow", methods)
		writeProblem(w, problem(http.StatusMethodNotAllowed, "this route does not take %.20s: use %s", r.Method, methods))
	}
}
