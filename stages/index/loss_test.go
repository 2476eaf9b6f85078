package index_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/app/engine/broker"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serveLog runs a broker on a folder, and gives its address.
func serveLog(t *testing.T, dir, address string) (listening string, stop func()) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	check(t, err)
	opts := broker.Options{Dir: dir, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	return listener.Addr().String(), enginetest.Run(t, func(ctx context.Context) error { return broker.Serve(ctx, listener, opts) })
}

func TestAnIdleIndexNoticesThatRedisWentBack(t *testing.T) {
	t.Parallel()
	ctx, p := t.Context(), enginetest.Pipeline(t)
	stagetest.Start(t, p, stages.Index)
	client, view, writer := p.Redis(), catalog.New(p.Redis()), catalog.NewWriter(p)
	awaitIndex := func(user *schemas.User) {
		positions, err := pipeline.Users.Publish(ctx, p, &schemas.UserEvent{Event: &schemas.UserEvent_User{User: user}})
		check(t, err)
		check(t, pipeline.Users.Await(ctx, p, "index-users", positions))
	}
	ada, token, err := writer.AddUser(ctx, "ada", false)
	check(t, err)
	awaitIndex(ada)
	dumps := map[string]string{}
	for _, key := range client.Keys(ctx, "*").Val() {
		dumps[key] = client.Dump(ctx, key).Val()
	}
	check(t, writer.RevokeTokens(ctx, ada.GetId()))
	bob, _, err := writer.AddUser(ctx, "bob", false)
	check(t, err)
	awaitIndex(ada)
	awaitIndex(bob)

	back := client.TxPipeline()
	back.FlushAll(ctx)
	for key, dump := range dumps {
		back.Restore(ctx, key, 0, dump)
	}
	_, err = back.Exec(ctx)
	check(t, err)
	enginetest.Eventually(t, func() error {
		if _, _, err := view.Identify(ctx, token); !errors.Is(err, catalog.ErrNotFound) {
			return errors.Join(errors.New("the revoked token works"), err)
		}
		_, err := view.UserByName(ctx, "bob")
		return err
	})
}

func TestEditsWinAfterTheLogLostItsTail(t *testing.T) {
	for name, editsAfter := range map[string]int{"while it is shorter": 1, "once it has grown back": 8} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, client := t.Context(), enginetest.Redis(t)
			dir, older := t.TempDir(), filepath.Join(t.TempDir(), "older")
			address, stopBroker := serveLog(t, dir, "127.0.0.1:0")
			connect := func() *pipeline.Pipeline {
				p, err := pipeline.Connect(ctx, pipeline.Options{
					Kafka: []kgo.Opt{kgo.SeedBrokers(address)}, Redis: client, Partitions: 1, Instance: "one",
					Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
				})
				check(t, err)
				t.Cleanup(p.Close)
				return p
			}
			// The first edit of each round has a watch of its own, which shows whether any was skipped.
			edit := func(p *pipeline.Pipeline, round uint64, count int, zone string) {
				user := &schemas.User{Id: catalog.UserID("ada"), Name: "ada", TimeZone: zone}
				for i := range count {
					watch := newWatch(1)
					watch.CreatedAtMs = int64(round)
					watches := []*schemas.Watch{watch}
					if i == 0 {
						watches = []*schemas.Watch{newWatch(round), watch}
					}
					_, err := pipeline.Watches.Publish(ctx, p, watches...)
					check(t, err)
					_, err = pipeline.Users.Publish(ctx, p, &schemas.UserEvent{Event: &schemas.UserEvent_User{User: user}})
					check(t, err)
				}
				defer stagetest.Start(t, p, stages.Index)()
				view, edited, added := catalog.New(client), catalog.RefOf(newWatch(1)), catalog.RefOf(newWatch(round))
				enginetest.Eventually(t, func() error {
					stored, userErr := view.User(ctx, user.GetId())
					watches, err := view.WatchesByRef(ctx, []catalog.Ref{edited, added})
					if stored.GetTimeZone() != zone || watches[edited].GetCreatedAtMs() != int64(round) || watches[added] == nil {
						return errors.Join(fmt.Errorf("round %d: got %v and %v", round, stored, watches), userErr, err)
					}
					return nil
				})
			}

			p := connect()
			edit(p, 10, 1, "Europe/Paris")
			check(t, os.CopyFS(older, os.DirFS(dir)))
			edit(p, 20, 5, "Europe/Rome")
			stopBroker()
			serveLog(t, older, address)
			edit(connect(), 30, editsAfter, "Europe/Oslo")
		})
	}
}
