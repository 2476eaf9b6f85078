package catalog_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/watchlist"
	"github.com/pricetide/pricetide/schemas"
)

var now = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

type (
	watchRecord = catalog.Versioned[*schemas.Watch]
	userRecord  = catalog.Versioned[*schemas.UserEvent]
)

// failer is what testing.TB and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

func same[T any](t failer, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform(), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func item(id uint64) *schemas.Item {
	return &schemas.Item{Id: id, Store: "shop.example.com", Url: "https://shop.example.com/products/kettle-" + ident.Format(id)}
}

func newWatch(userID, itemID uint64, target int64) *schemas.Watch {
	watch := &schemas.Watch{Id: ident.New(), UserId: userID, Item: item(itemID), CreatedAtMs: now.UnixMilli()}
	if target != watchlist.NoTarget {
		watch.Target = &schemas.Target{TenThousandths: target}
	}
	return watch
}

func apply(t testing.TB, view *catalog.Catalog, watches ...*schemas.Watch) catalog.Applied {
	t.Helper()
	records := make([]watchRecord, len(watches))
	for i, watch := range watches {
		records[i] = watchRecord{Event: watch, Version: int64(i)}
	}
	applied, err := view.ApplyWatches(t.Context(), now, records)
	must(t, err)
	return applied
}

func userEvent(user *schemas.User) *schemas.UserEvent {
	return &schemas.UserEvent{Event: &schemas.UserEvent_User{User: user}}
}

func channelEvent(channel *schemas.Channel) *schemas.UserEvent {
	return &schemas.UserEvent{Event: &schemas.UserEvent_Channel{Channel: channel}}
}

func email(userID uint64, address string) *schemas.Channel {
	return &schemas.Channel{Id: ident.New(), UserId: userID, Kind: schemas.ChannelKind_CHANNEL_KIND_EMAIL, Address: address, CreatedAtMs: now.UnixMilli()}
}
