package plugin

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"github.com/pricetide/pricetide/grafana/internal/query"
	"github.com/pricetide/pricetide/internal/view/warehouse"
)

const (
	maxQueryBytes   = 32 << 10
	maxItems        = 100
	maxSearchLength = 200
	maxRows         = 1000
	maxSteps        = 1000
	minStep         = time.Minute
)

// request is a query whose shared fields have been checked.
type request struct {
	query.Query
	warehouse.Scope
	// step is the time between two points of a metric.
	step time.Duration
}

func parseRequest(q backend.DataQuery) (request, error) {
	r := request{Scope: warehouse.Scope{From: q.TimeRange.From.UTC(), To: q.TimeRange.To.UTC()}}
	if len(q.JSON) > maxQueryBytes {
		return r, badQuery("it is over %d KiB: choose fewer values, or All", maxQueryBytes>>10)
	}
	if err := json.Unmarshal(q.JSON, &r.Query); err != nil {
		return r, badQuery("%v", err)
	}
	r.Type = cmp.Or(r.Type, query.Type(q.QueryType))
	if r.To.Before(r.From) {
		return r, badQuery("the time range ends before it starts")
	}
	if r.Limit < 0 || r.Limit > maxRows {
		return r, badQuery("the limit must be from 1 to %d", maxRows)
	}
	r.step = chooseStep(q, r.To.Sub(r.From))

	var err error
	r.Stores, err = splitValues(r.Store)
	if err != nil {
		return r, err
	}
	r.ItemIDs, err = parseItemIDs(r.Item)
	return r, err
}

// chooseStep gives a step of whole minutes that is about as fine as the panel asks for and maxSteps allows.
func chooseStep(q backend.DataQuery, span time.Duration) time.Duration {
	steps := int64(maxSteps)
	if q.MaxDataPoints > 0 {
		steps = min(q.MaxDataPoints, maxSteps)
	}
	return max(q.Interval, minStep, span/time.Duration(steps)).Round(minStep)
}

// splitValues splits a field that a dashboard variable may have filled: "a,b", or Grafana's default form "{a,b}".
// The choice "All" gives no values.
func splitValues(field string) ([]string, error) {
	var all []string
	if inner, braced := strings.CutPrefix(field, "{"); braced {
		field = strings.TrimSuffix(inner, "}")
	}
	for value := range strings.SplitSeq(field, ",") {
		value = strings.TrimSpace(value)
		switch {
		case value == "$__all":
			return nil, nil
		case strings.HasPrefix(value, "$"):
			return nil, badQuery("the variable %.40q has no value: "+
				"define it in the dashboard; alert rules cannot use variables", value)
		case value != "" && !slices.Contains(all, value):
			all = append(all, value)
		}
	}
	return all, nil
}

func parseItemIDs(field string) ([]uint64, error) {
	texts, err := splitValues(field)
	if err != nil {
		return nil, err
	}
	if len(texts) > maxItems {
		return nil, badQuery("it names %d items: choose at most %d", len(texts), maxItems)
	}
	ids := make([]uint64, len(texts))
	for i, text := range texts {
		ids[i], err = strconv.ParseUint(text, 10, 64)
		if err != nil {
			return nil, badQuery("%.40q is not an item's id: pick the item with the editor's search", text)
		}
	}
	return ids, nil
}
