package catalog

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/schemas"
)

// encodeWatch spells a watch as its subject's hash holds it, under the watch id:
//
//	version (6 bytes) | size of entry (1) | entry, less the watch id | the other fields, as protobuf
//
// So the script can find a watch's old member, and the usual record fits a 32-byte allocation.
func encodeWatch(watch *schemas.Watch, version int64) ([]byte, error) {
	entry := slices.Delete(memberOf(watchlist.EntryOf(watch)), idSize, 2*idSize)
	record := append(append(appendUint48(nil, version), byte(len(entry))), entry...)

	others := proto.CloneOf(watch)
	others.Id, others.UserId, others.Item = 0, 0, nil
	others.Target, others.BackInStock, others.ExpiresAtMs = nil, false, 0
	others.Dates, others.Currency, others.BetterClass = nil, "", false
	return proto.MarshalOptions{}.MarshalAppend(record, others)
}

func decodeWatch(record string, id uint64, item *schemas.Item) (Versioned[*schemas.Watch], error) {
	const start = uint48Size + 1
	end := start + int(record[uint48Size])
	entry := parseMember(record[start:start+idSize] + ident.Pack(id) + record[start+idSize:end])

	watch := &schemas.Watch{}
	err := proto.Unmarshal([]byte(record[end:]), watch)
	watch.Id, watch.UserId, watch.Item = id, entry.UserID, item
	watch.BackInStock, watch.ExpiresAtMs = entry.BackInStock, entry.ExpiresAtMs
	if entry.Dates != "" {
		watch.Dates, watch.Currency, watch.BetterClass = entry.Dates.Unpack(), entry.Currency, entry.BetterClass
	}
	if entry.Target != watchlist.NoTarget {
		watch.Target = &schemas.Target{TenThousandths: entry.Target, Currency: entry.Currency}
	}
	return Versioned[*schemas.Watch]{Event: watch, Version: uint48(record)}, err
}

// encodeItem keeps what names an item, after a byte that tells the script whether it has a link.
func encodeItem(item *schemas.Item) ([]byte, error) {
	var linked byte
	if item.GetUrl() != "" {
		linked = 1
	}
	named := &schemas.Item{Store: item.GetStore(), Sku: item.GetSku(), Url: item.GetUrl(), Selector: item.GetSelector(), Flight: item.GetFlight()}
	return proto.MarshalOptions{}.MarshalAppend([]byte{linked}, named)
}

func decodeItem(stored string, id uint64) (*schemas.Item, error) {
	if stored == "" {
		return nil, errors.New("its item is missing from Redis")
	}
	item := &schemas.Item{}
	if err := proto.Unmarshal([]byte(stored[1:]), item); err != nil {
		return nil, fmt.Errorf("decoding its item: %w", err)
	}
	item.Id = id
	return item, nil
}
