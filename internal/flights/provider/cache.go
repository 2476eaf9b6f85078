package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// fareKey keeps a route's keys in one cluster slot.
func fareKey(kind string, item *schemas.Item) string {
	return "pt:search:{" + ident.Format(item.SubjectID()) + "}:" + kind + ":" + ident.Format(item.GetId())
}

// recall gives the results that keep saved under a key, while they last.
func (p *Pool) recall(ctx context.Context, key string) (results []Result, found bool, err error) {
	saved, err := p.pipeline.Redis().Get(ctx, key).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, false, nil
	}
	for reader := bytes.NewReader(saved); err == nil && reader.Len() > 0; {
		seen := new(schemas.Observation)
		err = protodelim.UnmarshalFrom(reader, seen)
		result := Result{Outcome: NoFares, Item: seen.GetItem(), Offer: seen.GetOffer(), ObservedAt: time.UnixMilli(seen.GetObservedAtMs()), Source: seen.GetSource()}
		if result.Offer != nil {
			result.Outcome = Priced
		}
		results = append(results, result)
	}
	if err != nil {
		return nil, false, fmt.Errorf("reading a cached search: %w", err)
	}
	return results, true, nil
}

// keep saves results that are Priced or NoFares.
func (p *Pool) keep(ctx context.Context, key string, results ...Result) error {
	if p.config.CacheFor == 0 {
		return nil
	}
	var saved bytes.Buffer
	for _, result := range results {
		if _, err := protodelim.MarshalTo(&saved, result.Observation()); err != nil {
			return err
		}
	}
	return p.pipeline.Redis().Set(ctx, key, saved.Bytes(), p.config.CacheFor).Err()
}

// memos reads those of one or more fares of a route.
func (p *Pool) memos(ctx context.Context, items ...*schemas.Item) ([]memo, error) {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = fareKey("memo", item)
	}
	saved, err := p.pipeline.Redis().MGet(ctx, keys...).Result()
	memos := make([]memo, len(items))
	for i, value := range saved {
		if text, found := value.(string); found {
			err = errors.Join(err, json.Unmarshal([]byte(text), &memos[i]))
		}
	}
	return memos, err
}

// remember saves a memo, at once or in a batch.
func (p *Pool) remember(ctx context.Context, to redis.Cmdable, item *schemas.Item, m memo) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return to.Set(ctx, fareKey("memo", item), encoded, max(p.config.StaleAfter, tenure)).Err()
}
