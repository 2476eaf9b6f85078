package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/negotiation"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/chartcache"
	"github.com/pricetide/pricetide/internal/view/warehouse"
)

const (
	jsonType = "application/json"
	csvType  = "text/csv"
	oneDay   = 24 * time.Hour
)

type historyRequest struct {
	Owned
	Resolution string `query:"resolution" enum:"days,changes" default:"days"`
	From       string `query:"from" doc:"A UTC date or an RFC 3339 time. By default, days cover 90 and changes start with the first."`
	To         string `query:"to" doc:"A UTC date, which is included, or an RFC 3339 time, which is not."`
	Format     string `query:"format" enum:"json,csv" doc:"Overrides Accept."`
	Accept     string `header:"Accept"`
	Cursor     string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit      int    `query:"limit" minimum:"1" maximum:"10000" default:"10000"`

	url url.URL
}

func (h *historyRequest) Resolve(request huma.Context) []error {
	h.url = request.URL()
	return nil
}

// historyReply holds ready bytes, so that a cached chart is not encoded again.
type historyReply struct {
	ContentType string `header:"Content-Type"`
	Link        string `header:"Link" doc:"Leads to the next page of CSV, if there is one."`
	// ContentLength saves a write: without it, a body of a few kB is sent in chunks.
	ContentLength int `header:"Content-Length" hidden:"true"`
	Body          []byte
}

func historyReplyOf(contentType string, body []byte) *historyReply {
	return &historyReply{ContentType: contentType, ContentLength: len(body), Body: body}
}

func (s *server) routeHistory() {
	op := describe("GET /v1/items/{id}/history", "get-history", "Show an item's days or changes, oldest first")
	op.Responses = map[string]*huma.Response{"200": {Content: map[string]*huma.MediaType{
		jsonType: {Schema: schemaOf[history](s)},
		csvType:  {Schema: schemaOf[string](s)},
	}}}
	route(s, op, s.getHistory)
}

func (s *server) getHistory(ctx context.Context, who caller, in *historyRequest) (*historyReply, error) {
	now := time.Now()
	query, err := in.query(now)
	if err != nil {
		return nil, err
	}
	if query.ItemID, err = s.readableItem(ctx, who, in.Owned); err != nil {
		return nil, err
	}
	if in.wantsCSV() {
		page, err := s.readHistory(ctx, in.Resolution, query)
		if err != nil {
			return nil, err
		}
		body, err := page.csv()
		answer := historyReplyOf(csvType+"; charset=utf-8", body)
		answer.Link = nextLink(in.url, page.NextCursor)
		return answer, err
	}

	build := func(ctx context.Context) ([]byte, error) {
		page, err := s.readHistory(ctx, in.Resolution, query)
		if err != nil {
			return nil, err
		}
		return json.Marshal(page)
	}
	if in.isChart() {
		body, err := s.charts.Get(ctx, query.ItemID, now, build)
		return historyReplyOf(jsonType, body), redisServer.failed(err)
	}
	body, err := build(ctx)
	return historyReplyOf(jsonType, body), err
}

// isChart reports whether the request is for the one history that is cached.
func (h *historyRequest) isChart() bool {
	return h.Resolution == "days" && h.From == "" && h.To == "" && h.Cursor == "" && h.Limit >= chartcache.Days
}

func (h *historyRequest) wantsCSV() bool {
	return h.Format == "csv" || h.Format == "" && negotiation.SelectQValueFast(h.Accept, []string{jsonType, csvType}) == csvType
}

func (h *historyRequest) query(now time.Time) (query warehouse.HistoryQuery, err error) {
	query.Limit = h.Limit
	if query.From, err = parseBound("query.from", h.From, 0); err != nil {
		return query, err
	}
	if query.To, err = parseBound("query.to", h.To, oneDay); err != nil {
		return query, err
	}
	if h.From != "" && h.To != "" && !query.From.Before(query.To) {
		return query, invalid("query.from", "it is not before to: give the earlier of the two as from")
	}
	if h.From == "" && h.Resolution == "days" {
		if h.To == "" {
			query.To = now.Truncate(oneDay).Add(oneDay)
		}
		query.From = query.To.Add(-chartcache.Days * oneDay)
	}
	if h.Cursor != "" {
		ms, err := strconv.ParseUint(h.Cursor, 10, 63)
		if err != nil {
			return query, badCursor()
		}
		query.From = time.UnixMilli(int64(ms))
	}
	return query, nil
}

// parseBound reads a time, or a date as so long after its midnight. Empty text is the zero time.
func parseBound(location, text string, afterMidnight time.Duration) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return date.Add(afterMidnight), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, invalid(location, "%.40q is not a date or a time: write 2024-03-01 or 2024-03-01T14:30:00Z, with any + as %%2B", text)
	}
	return at, nil
}

// readHistory asks for one row more than a page. That row's time is the cursor of the next.
func (s *server) readHistory(ctx context.Context, resolution string, query warehouse.HistoryQuery) (history, error) {
	page, size := history{ItemID: ident.Format(query.ItemID), Resolution: resolution}, query.Limit
	query.Limit++
	if resolution == "days" {
		days, err := s.clickHouse.Days(ctx, query)
		if err != nil {
			return page, clickHouseServer.failed(err)
		}
		if len(days) > size {
			days, page.NextCursor = days[:size], cursorAt(days[size].Date)
		}
		page.Days = convert(days, dayOf)
	} else {
		changes, err := s.clickHouse.Changes(ctx, query)
		if err != nil {
			return page, clickHouseServer.failed(err)
		}
		if len(changes) > size {
			changes, page.NextCursor = changes[:size], cursorAt(changes[size].ObservedAt)
		}
		page.Changes = convert(changes, changeOf)
	}
	if len(page.Days)+len(page.Changes) > 0 {
		return page, nil
	}
	// Only an empty page can be of an item that does not exist.
	_, _, err := s.findItem(ctx, query.ItemID)
	if errors.Is(err, catalog.ErrNotFound) {
		return page, noSuchItem(page.ItemID)
	}
	return page, err
}

func cursorAt(at time.Time) *string { return new(strconv.FormatInt(at.UnixMilli(), 10)) }

// nextLink is the RFC 8288 header for a format with no room for a cursor.
func nextLink(current url.URL, cursor *string) string {
	if cursor == nil {
		return ""
	}
	query := current.Query()
	query.Set("cursor", *cursor)
	return "<" + current.EscapedPath() + "?" + query.Encode() + `>; rel="next"`
}
