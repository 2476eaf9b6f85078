package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"github.com/pricetide/pricetide/grafana/internal/query"
)

const searchResults = 50

// option is a choice of a variable, or of the editor's item search.
type option struct {
	Text  string `json:"text"`
	Value string `json:"value"`
}

func (s *source) variable(ctx context.Context, r request) (data.Frames, error) {
	options, err := s.options(ctx, r)
	return table(
		column("text", options, func(o option) string { return o.Text }),
		column("value", options, func(o option) string { return o.Value }),
	), err
}

func (s *source) options(ctx context.Context, r request) ([]option, error) {
	switch r.Of {
	case query.Items:
		return s.searchItems(ctx, r.Stores, r.Search, cmp.Or(r.Limit, maxRows))
	case query.Stores:
		stores, err := s.db.Stores(ctx)
		return matching(stores, r.Search), err
	case query.Routes:
		names, err := s.db.RouteNames(ctx, r.Search, cmp.Or(r.Limit, maxRows))
		return matching(names, ""), err
	default:
		return nil, badQuery("%.40q is not a list: use stores, items or routes", r.Of)
	}
}

func matching(names []string, search string) []option {
	var options []option
	for _, name := range names {
		if strings.Contains(strings.ToLower(name), strings.ToLower(search)) {
			options = append(options, option{Text: name, Value: name})
		}
	}
	return options
}

func (s *source) searchItems(ctx context.Context, stores []string, search string, limit int) ([]option, error) {
	if utf8.RuneCountInString(search) > maxSearch {
		return nil, badQuery("the search is over %d characters: use a few words", maxSearch)
	}
	items, err := s.db.SearchItems(ctx, stores, search, limit)
	options := make([]option, len(items))
	for i, item := range items {
		options[i] = option{Text: nameOf(item) + " (" + item.Store + ")", Value: idOf(item)}
	}
	return options, err
}

// CallResource serves the editor's item search: GET items?search=&store=.
func (s *source) CallResource(ctx context.Context, req *backend.CallResourceRequest, sender backend.CallResourceResponseSender) error {
	type problem struct {
		Message string `json:"message"`
	}
	target, err := url.Parse(req.URL)
	if err != nil || req.Method != http.MethodGet || req.Path != "items" {
		return send(sender, http.StatusNotFound, problem{"The only resource is GET items."})
	}
	var options []option
	stores, err := values(target.Query().Get("store"))
	if err == nil {
		options, err = s.searchItems(ctx, stores, target.Query().Get("search"), searchResults)
	}
	switch {
	case errors.Is(err, errBadQuery):
		return send(sender, http.StatusBadRequest, problem{err.Error()})
	case err != nil:
		return send(sender, http.StatusBadGateway, problem{s.explain(err)})
	default:
		return send(sender, http.StatusOK, options)
	}
}

func send[Body any](sender backend.CallResourceResponseSender, status int, body Body) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return sender.Send(&backend.CallResourceResponse{Status: status, Headers: map[string][]string{"Content-Type": {"application/json"}}, Body: encoded})
}
