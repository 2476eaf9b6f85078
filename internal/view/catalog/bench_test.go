package catalog_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// BenchmarkMemory reports all that the catalog holds in Redis, per watch. A user has
// 2.5 watches, a token and a channel, which is a webhook for every other user.
func BenchmarkMemory(b *testing.B) {
	const batch = 1_000
	for _, mix := range []struct {
		name    string
		watches int
		sizes   []int // The watches per item, each for an equal share of all watches.
	}{
		{"small", 100_000, []int{5}},
		{"medium", 100_000, []int{200}},
		{"large", 100_000, []int{10_000}},
		{"mixed", 10_000_000, []int{5, 50, 500, 25_000}},
	} {
		b.Run(fmt.Sprint(mix.name, "=", mix.watches), func(b *testing.B) {
			client := enginetest.Redis(b)
			view, watches := catalog.New(client), mix.watches
			must(b, client.ConfigSet(b.Context(), "appendonly", "no").Err()) // The log is on disk, and would only slow the run.
			for b.Loop() {
				must(b, client.FlushAll(b.Context()).Err())
				before := usedMemory(b, client)
				for start := 0; start < watches; start += batch {
					users := addUsers(b, view, start, batch*2/5)
					added := make([]*schemas.Watch, batch)
					for i := range added {
						size := mix.sizes[(start+i)*len(mix.sizes)/watches]
						itemID := ident.Derive(strconv.Itoa(size), strconv.Itoa((start+i)/size))
						added[i] = newWatch(users[i%len(users)], itemID, 1+rand.Int64N(1e7))
					}
					apply(b, view, added...)
				}
				b.ReportMetric((usedMemory(b, client)-before)/float64(watches), "redis-B/watch")
			}
		})
	}
}

func BenchmarkAddWatch(b *testing.B) {
	for _, others := range []int{0, 100_000} {
		b.Run(fmt.Sprintf("beside=%d", others), func(b *testing.B) {
			view := catalog.New(enginetest.Redis(b))
			for range others / 1_000 {
				crowd := make([]*schemas.Watch, 1_000)
				for i := range crowd {
					crowd[i] = newWatch(ident.New(), 7, 1+rand.Int64N(1e7))
				}
				apply(b, view, crowd...)
			}
			for b.Loop() {
				itemID := uint64(7)
				if others == 0 {
					itemID = ident.New()
				}
				apply(b, view, newWatch(ident.New(), itemID, 1+rand.Int64N(1e7)))
			}
		})
	}
}

func addUsers(b *testing.B, view *catalog.Catalog, first, count int) (ids []uint64) {
	b.Helper()
	var records []userRecord
	for n := first; n < first+count; n++ {
		name := fmt.Sprintf("shopper%08d", n)
		id, digest := catalog.UserID(name), sha256.Sum256([]byte(name))
		reach := email(id, name+"@example.com")
		if n%2 == 0 {
			reach.Kind, reach.Address, reach.Secret = schemas.ChannelKind_CHANNEL_KIND_WEBHOOK, "https://example.com/hooks/"+name, channel.NewSecret()
		}
		ids, records = append(ids, id), append(records,
			userRecord{Event: userEvent(&schemas.User{Id: id, Name: name, CreatedAtMs: now.UnixMilli()})},
			userRecord{Event: &schemas.UserEvent{Event: &schemas.UserEvent_Token{Token: &schemas.Token{UserId: id, Sha256: digest[:]}}}},
			userRecord{Event: channelEvent(reach)})
	}
	_, err := view.ApplyUsers(b.Context(), records)
	must(b, err)
	return ids
}

func usedMemory(b *testing.B, client redis.UniversalClient) float64 {
	b.Helper()
	info := redis.NewInfoCmd(b.Context(), "info", "memory")
	must(b, client.Process(b.Context(), info))
	used, err := strconv.ParseFloat(info.Item("Memory", "used_memory"), 64)
	must(b, err)
	return used
}
