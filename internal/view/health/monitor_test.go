package health

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/dedup"
	"github.com/pricetide/pricetide/stages/fetch"
	"github.com/pricetide/pricetide/stages/guard"
	"github.com/pricetide/pricetide/stages/match"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// servers returns a function that connects one more process, which takes a second for a stall.
func servers(t *testing.T) func() *pipeline.Pipeline {
	t.Parallel()
	opts := pipeline.Options{
		Kafka: enginetest.Kafka(t), Redis: enginetest.Redis(t), Partitions: 1, StallAfter: time.Second,
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	return func() *pipeline.Pipeline {
		p, err := pipeline.Connect(t.Context(), opts)
		must(t, err)
		t.Cleanup(p.Close)
		return p
	}
}

// addAdmin returns a function that lists what the admin's webhook was notified of. It fails its first request.
func addAdmin(t *testing.T, p *pipeline.Pipeline) func() []string {
	var (
		mu      sync.Mutex
		notices []string
		failed  bool
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var body struct {
			Notifications []struct{ Kind, Store string }
		}
		if json.NewDecoder(r.Body).Decode(&body) != nil || !failed {
			failed = true
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		notices = append(notices, body.Notifications[0].Kind+" "+body.Notifications[0].Store)
	}))
	t.Cleanup(server.Close)
	writer := catalog.NewWriter(p)
	admin, _, err := writer.AddUser(t.Context(), "admin", true)
	must(t, err)
	must(t, writer.PutChannel(t.Context(), &schemas.Channel{
		Id: 1, UserId: admin.GetId(), Kind: schemas.ChannelKind_CHANNEL_KIND_WEBHOOK, Address: server.URL, Secret: channel.NewSecret(),
	}))
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(notices)
	}
}

func expect(t *testing.T, get func() []string, want ...string) {
	t.Helper()
	enginetest.Eventually(t, func() error {
		if got := get(); !slices.Equal(got, want) {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}

func publishAlert(t *testing.T, p *pipeline.Pipeline) {
	_, err := pipeline.Alerts.Publish(t.Context(), p, &schemas.Alert{Id: 1, UserId: 1, WatchId: 1})
	must(t, err)
}

func TestAStallOfNotifyIsAnnouncedOncePerIncidentHoweverManySeeIt(t *testing.T) {
	connect := servers(t)
	p := connect()
	notices := addAdmin(t, p) // This is also work for index and history, which no process has ever run.
	var monitor *Monitor
	for range 2 {
		sender := channel.New(channel.Options{AllowPrivate: true})
		monitor = NewMonitor(connect(), Options{Consumers: testRoles, Roles: []string{notifyRole}, Sender: sender})
		enginetest.Run(t, monitor.Run)
	}
	stalled := stalledParts(monitor)

	var want []string
	for range 2 {
		publishAlert(t, p)
		want = append(want, "stalled notify")
		expect(t, stalled, notifyRole)
		expect(t, notices, want...)

		stopGate := enginetest.Run(t, drain(p, pipeline.Sink[*schemas.Alert]{Name: "notify", Input: pipeline.Alerts}))
		stopSend := enginetest.Run(t, drain(p, pipeline.Sink[*schemas.DeliveryEvent]{Name: "send", Input: pipeline.Deliveries}))
		expect(t, stalled)
		expect(t, func() []string { return p.Redis().Keys(t.Context(), claimKey("*")).Val() })
		time.Sleep(pollsToClose * progress.Of(p).Interval()) // The other monitor closes the incident too.
		expect(t, notices, want...)
		stopGate()
		stopSend()
	}
}

func TestFetchHasStalledWhileChecksAreDueAndNoProcessLooksForThem(t *testing.T) {
	connect := servers(t)
	p := connect()
	monitor := NewMonitor(p, Options{Consumers: testRoles})
	enginetest.Run(t, monitor.Run)
	// The check of a shop that never answers stays unfinished, which is no stall.
	asked := make(chan struct{}, 1)
	shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		<-r.Context().Done()
	}))
	t.Cleanup(shop.Close)
	item := &schemas.Item{Id: 1, Store: shop.Listener.Addr().String(), Url: shop.URL + "/kettle"}
	must(t, schedule.New(p.Redis(), polling.Defaults()).Sync(t.Context(), time.Now(), []schedule.Interest{{Item: item, Watchers: 1}}))
	startFetch := func() (stop func()) {
		process := connect()
		return enginetest.Run(t, func(ctx context.Context) error {
			cfg := config.Default()
			cfg.Fetch.AllowPrivate = true
			tables := latest.Tables{LastChecks: dedup.LastChecks, Stores: guard.Stores, Prices: match.Prices}
			return fetch.Run(ctx, process, fetch.Options{Config: cfg, Latest: latest.New(process, tables)})
		})
	}
	stalled := stalledParts(monitor)

	stopFetch := startFetch()
	<-asked
	time.Sleep(2 * silentPollsToStall * progress.Of(p).Interval())
	expect(t, stalled)

	stopFetch()
	expect(t, stalled, FetchRole)

	startFetch()
	expect(t, stalled)
}

func stalledParts(monitor *Monitor) func() []string {
	return func() (parts []string) {
		for _, stall := range monitor.Stalls() {
			parts = append(parts, stall.Part)
		}
		return parts
	}
}

// drain returns a stand-in for a stage, which only reads.
func drain[E proto.Message](p *pipeline.Pipeline, sink pipeline.Sink[E]) func(context.Context) error {
	sink.Handle = func(context.Context, []pipeline.Record[E]) error { return nil }
	return func(ctx context.Context) error { return sink.Run(ctx, p) }
}

func TestCheckWatchesUntilItKnows(t *testing.T) {
	p := servers(t)()
	publishAlert(t, p)
	stages, err := Check(t.Context(), p, testRoles)
	must(t, err)
	for _, stage := range stages {
		if hasWork := stage.Role == notifyRole; stage.Stalled != hasWork || (stage.Records == 1) != hasWork || stage.Started {
			t.Errorf("got %+v", stage)
		}
	}
}

var testRoles = []Consumer{
	{Name: "dedup", Effect: "Prices are late.", Inputs: map[string]string{"dedup": pipeline.Observations.Name()}},
	{Name: notifyRole, Effect: "Notifications are not being sent.", Inputs: map[string]string{"notify": pipeline.Alerts.Name()}},
}
