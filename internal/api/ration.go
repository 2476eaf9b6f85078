package api

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// ration counts one use of something that reaches other people, over all processes, and refuses those past an hour's limit.
func (s *server) ration(ctx context.Context, name string, limit int64, what string) error {
	key, pipe := "pt:ration:"+name, s.pipeline.Redis().TxPipeline()
	pipe.SetNX(ctx, key, 0, time.Hour)
	count, left := pipe.Incr(ctx, key), pipe.TTL(ctx, key)
	if _, err := pipe.Exec(ctx); err != nil {
		return redisServer.failed(err)
	}
	if count.Val() <= limit {
		return nil
	}
	refusal := problem(http.StatusTooManyRequests, "at most %d %s: try again later", limit, what)
	return huma.ErrorWithHeaders(refusal, http.Header{"Retry-After": {strconv.Itoa(int(math.Ceil(left.Val().Seconds())))}})
}
