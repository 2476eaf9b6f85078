package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"github.com/pricetide/pricetide/grafana/internal/query"
	"github.com/pricetide/pricetide/internal/view/warehouse"
)

const (
	maxQueryBytes = 32 << 10
	maxItems      = 100
	maxSearch     = 200
	maxRows       = 1000
	maxSteps      = 1000
	minStep       = time.Minute
)

var errBadQuery = errors.New("bad query")

func badQuery(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errBadQuery, fmt.Sprintf(format, args...))
}

// request is a query whose shared fields have been checked.
type request struct {
	query.Query
	warehouse.Scope
	step time.Duration
}

func parse(q backend.DataQuery) (request, error) {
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
	steps := time.Duration(min(cmp.Or(max(q.MaxDataPoints, 0), maxSteps), maxSteps))
	r.step = max(q.Interval, minStep, r.To.Sub(r.From)/steps).Round(minStep)

	var err error
	if r.Stores, err = values(r.Store); err != nil {
		return r, err
	}
	r.ItemIDs, err = itemIDs(r.Item)
	return r, err
}

// values splits a field that a variable may have filled: "a,b", or "{a,b}" as Grafana writes it unless told otherwise.
func values(field string) ([]string, error) {
	var all []string
	if inner, braced := strings.CutPrefix(field, "{"); braced {
		field = strings.TrimSuffix(inner, "}")
	}
	for value := range strings.SplitSeq(field, ",") {
		switch value = strings.TrimSpace(value); {
		case value == "$__all":
			return nil, nil
		case strings.HasPrefix(value, "$"):
			return nil, badQuery("the variable %.40q has no value: define it in the dashboard; alert rules cannot use variables", value)
		case value != "" && !slices.Contains(all, value):
			all = append(all, value)
		}
	}
	return all, nil
}

func itemIDs(field string) ([]uint64, error) {
	texts, err := values(field)
	if err != nil {
		return nil, err
	}
	if len(texts) > maxItems {
		return nil, badQuery("it names %d items: choose at most %d", len(texts), maxItems)
	}
	ids := make([]uint64, len(texts))
	for i, text := range texts {
		if ids[i], err = strconv.ParseUint(text, 10, 64); err != nil {
			return nil, badQuery("%.40q is not an item's id: pick the item with the editor's search", text)
		}
	}
	return ids, nil
}
