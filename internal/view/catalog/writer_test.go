package catalog_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

func newWriter(t *testing.T) (*catalog.Writer, *catalog.Catalog) {
	t.Helper()
	p := enginetest.Pipeline(t)
	return catalog.NewWriter(p), catalog.New(p.Redis())
}

func wantError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s gave %v, want %v", what, got, want)
	}
}

func TestTokens(t *testing.T) {
	ctx := t.Context()
	writer, view := newWriter(t)
	user, first, err := writer.AddUser(ctx, "shopper", true)
	must(t, err)
	last := first
	for range catalog.MaxTokens - 1 {
		last, err = writer.AddToken(ctx, user.GetId())
		must(t, err)
	}
	_, err = writer.AddToken(ctx, user.GetId())
	wantError(t, "one token too many", err, catalog.ErrLimit)

	for _, token := range []string{first, last} {
		got, _, err := view.Identify(ctx, token)
		must(t, err)
		same(t, "user", got, user)
	}
	for _, token := range []string{"", "ptide_", "ptide_1_x", first[:len(first)-1], strings.TrimPrefix(first, "ptide_")} {
		_, _, err = view.Identify(ctx, token)
		wantError(t, "a wrong token", err, catalog.ErrNotFound)
	}

	must(t, writer.RevokeTokens(ctx, user.GetId()))
	_, _, err = view.Identify(ctx, first)
	wantError(t, "a revoked token", err, catalog.ErrNotFound)
	_, err = writer.AddToken(ctx, user.GetId())
	must(t, err)
}

func TestNames(t *testing.T) {
	ctx := t.Context()
	writer, view := newWriter(t)
	added := make(chan *schemas.User, 8)
	var adders sync.WaitGroup
	for i := range cap(added) {
		adders.Go(func() {
			if user, _, err := writer.AddUser(ctx, "Käufer", i%2 == 0); err != nil {
				wantError(t, "a concurrent add", err, catalog.ErrNameTaken)
			} else {
				added <- user
			}
		})
	}
	adders.Wait()
	same(t, "users added", len(added), 1)
	user, err := view.UserByName(ctx, "KA\u0308UFER")
	must(t, err)
	same(t, "user", user, <-added)

	for _, name := range []string{"", "-flag", "two words", "line\n", "\xff", strings.Repeat("a", catalog.MaxNameLength+1)} {
		_, _, err = writer.AddUser(ctx, name, false)
		wantError(t, "the name "+name, err, catalog.ErrInvalid)
	}
	wantError(t, "renaming", writer.PutUser(ctx, &schemas.User{Id: user.GetId(), Name: "other"}), catalog.ErrInvalid)

	must(t, writer.PutUser(ctx, &schemas.User{Id: user.GetId(), Deleted: true}))
	_, err = view.User(ctx, user.GetId())
	wantError(t, "a deleted user", err, catalog.ErrNotFound)
	_, _, err = writer.AddUser(ctx, "käufer", false)
	wantError(t, "a deleted user's name", err, catalog.ErrNameTaken)
}

func TestChannels(t *testing.T) {
	ctx := t.Context()
	writer, view := newWriter(t)
	user, _, err := writer.AddUser(ctx, "shopper", false)
	must(t, err)
	channels := make([]*schemas.Channel, catalog.MaxChannels)
	for i := range channels {
		channels[i] = email(user.GetId(), strings.Repeat("a", 1+20*i)+"@example.com")
		channels[i].CreatedAtMs += int64(i)
		must(t, writer.PutChannel(ctx, channels[i]))
	}
	wantError(t, "one channel too many", writer.PutChannel(ctx, email(user.GetId(), "more@example.com")), catalog.ErrLimit)
	channels[1].Address = "edited@example.com"
	must(t, writer.PutChannel(ctx, channels[1]))

	must(t, writer.DeleteChannel(ctx, user.GetId(), channels[0].GetId()))
	wantError(t, "deleting twice", writer.DeleteChannel(ctx, user.GetId(), channels[0].GetId()), catalog.ErrNotFound)
	wantError(t, "editing a deleted channel", writer.PutChannel(ctx, channels[0]), catalog.ErrNotFound)

	recipients, err := view.Recipients(ctx, []uint64{1, user.GetId()})
	must(t, err)
	same(t, "recipients", recipients, map[uint64]catalog.Recipient{user.GetId(): {User: user, Channels: channels[1:]}})
}

func TestOlderUserRecordsChangeNothing(t *testing.T) {
	view := catalog.New(enginetest.Redis(t))
	user := &schemas.User{Id: catalog.UserID("shopper"), Name: "shopper", TimeZone: "Europe/Vienna"}
	channel := email(user.GetId(), "shopper@example.com")
	_, err := view.ApplyUsers(t.Context(), []userRecord{
		{Event: userEvent(user), Version: 1 << 40},
		{Event: channelEvent(channel), Version: 1},
		{Event: userEvent(&schemas.User{Id: user.GetId(), Name: "shopper", Admin: true}), Version: 1<<40 - 1},
	})
	must(t, err)
	recipients, err := view.Recipients(t.Context(), []uint64{user.GetId()})
	must(t, err)
	same(t, "recipient", recipients[user.GetId()], catalog.Recipient{User: user, Channels: []*schemas.Channel{channel}})
}

func TestAnEditThatRacesADeletionLoses(t *testing.T) {
	ctx := t.Context()
	writer, view := newWriter(t)
	kept := newWatch(1, 7, 100)
	watches, refs := []*schemas.Watch{kept}, []catalog.Ref{catalog.RefOf(kept)}
	for range 50 {
		watch := newWatch(1, 7, 100)
		watches, refs = append(watches, watch), append(refs, catalog.RefOf(watch))
	}
	must(t, writer.PutWatches(ctx, watches))

	var racers sync.WaitGroup
	for _, watch := range watches[1:] {
		edit := proto.CloneOf(watch)
		edit.Target.TenThousandths++
		racers.Go(func() { wantError(t, "a deletion", writer.DeleteWatch(ctx, watch), nil) })
		racers.Go(func() {
			if err := writer.PutWatch(ctx, edit); err != nil {
				wantError(t, "an edit", err, catalog.ErrNotFound)
			}
		})
	}
	racers.Wait()
	wantError(t, "a late edit", writer.PutWatch(ctx, watches[1]), catalog.ErrNotFound)

	found, err := view.WatchesByRef(ctx, refs)
	must(t, err)
	same(t, "watches", found, map[catalog.Ref]*schemas.Watch{refs[0]: kept})
	count, err := view.CountWatches(ctx, 1)
	must(t, err)
	same(t, "count", count, 1)
}
