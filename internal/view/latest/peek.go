package latest

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
)

// peek reads a value for each key from a stage's table. A key that repeats is read once.
func peek[K comparable, V proto.Message](
	ctx context.Context, p *pipeline.Pipeline, table pipeline.Table[V], keys []K, lookupOf func(K) pipeline.Lookup,
) (map[K]V, error) {
	indexes := map[K]int{}
	var lookups []pipeline.Lookup
	for _, key := range keys {
		if _, isListed := indexes[key]; !isListed {
			indexes[key] = len(lookups)
			lookups = append(lookups, lookupOf(key))
		}
	}
	values, err := table.Peek(ctx, p, lookups)
	if err != nil {
		return nil, err
	}
	byKey := make(map[K]V, len(indexes))
	for key, index := range indexes {
		byKey[key] = values[index]
	}
	return byKey, nil
}

// subjectLookup locates a product or a route, in a table that is partitioned and keyed by its id.
func subjectLookup(id uint64) pipeline.Lookup {
	return pipeline.Lookup{Route: ident.Format(id), Key: ident.Pack(id)}
}

// storeLookup locates a store, in a table that is partitioned and keyed by its name.
func storeLookup(store string) pipeline.Lookup { return pipeline.Lookup{Route: store, Key: store} }
