package api

import (
	"bytes"
	"context"
	"encoding/csv"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

var watchColumns = []string{"url", "target_price", "currency", "title", "store", "sku", "selector", "paused", "back_in_stock", "expires_at", "notification_channels"}

type download struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (s *server) routeExport() {
	op := describe("GET /v1/watches/export", "export-watches", "Download your watches as CSV that can be imported")
	op.Responses = map[string]*huma.Response{"200": {Content: map[string]*huma.MediaType{csvType: {Schema: schemaOf[string](s)}}}}
	route(s, op, s.exportWatches)
}

func (s *server) exportWatches(ctx context.Context, who caller, in *OnBehalf) (*download, error) {
	user, err := s.owner(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	watches, err := s.allWatches(ctx, user.GetId())
	if err != nil {
		return nil, err
	}
	shown, err := s.showWatches(ctx, watches)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = csv.NewWriter(&text).WriteAll(append([][]string{watchColumns}, convert(shown, Watch.record)...))
	return &download{ContentType: csvType + "; charset=utf-8", Disposition: `attachment; filename="watches.csv"`, Body: text.Bytes()}, err
}

// allWatches gives a user's watches on products, oldest first.
func (s *server) allWatches(ctx context.Context, userID uint64) (all []*schemas.Watch, err error) {
	for cursor, more := "", true; more; more = cursor != "" {
		var page []*schemas.Watch
		if page, cursor, err = s.catalog.Watches(ctx, userID, cursor, catalog.MaxPage); err != nil {
			return nil, redisServer.failed(err)
		}
		all = append(all, page...)
	}
	return all, nil
}

func (w Watch) record() []string {
	target := string(w.TargetPrice)
	if _, decimals, _ := strings.Cut(target, "."); len(decimals) == 3 {
		target += "0" // Else 1.234 could be read as a thousand and more.
	}
	var expiry string
	if w.ExpiresAt != nil {
		expiry = w.ExpiresAt.Format(time.RFC3339Nano)
	}
	kinds := convert(w.NotificationChannels, func(kind named[schemas.ChannelKind]) string { return string(kind) })
	return []string{
		textCell(w.URL), target, textCell(w.TargetCurrency), textCell(w.Title), inert(w.Store), textCell(w.SKU), textCell(w.Selector),
		strconv.FormatBool(w.Paused), strconv.FormatBool(w.BackInStock), expiry, strings.Join(kinds, " "),
	}
}

func textCell(text *string) string {
	if text == nil {
		return ""
	}
	return inert(*text)
}
