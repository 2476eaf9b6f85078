package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
)

// maxSearchResults is how many items the editor offers at a time.
const maxSearchResults = 50

// CallResource serves the editor's item search: GET items?search=&store=.
func (s *source) CallResource(
	ctx context.Context, req *backend.CallResourceRequest, sender backend.CallResourceResponseSender,
) error {
	type problem struct {
		Message string `json:"message"`
	}
	target, err := url.Parse(req.URL)
	if err != nil || req.Method != http.MethodGet || req.Path != "items" {
		return sendJSON(sender, http.StatusNotFound, problem{"The only resource is GET items."})
	}
	var options []option
	stores, err := splitValues(target.Query().Get("store"))
	if err == nil {
		options, err = s.searchItems(ctx, stores, target.Query().Get("search"), maxSearchResults)
	}
	switch {
	case errors.Is(err, errBadQuery):
		return sendJSON(sender, http.StatusBadRequest, problem{err.Error()})
	case err != nil:
		return sendJSON(sender, http.StatusBadGateway, problem{s.explain(err)})
	default:
		return sendJSON(sender, http.StatusOK, options)
	}
}

func sendJSON[Body any](sender backend.CallResourceResponseSender, status int, body Body) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return sender.Send(&backend.CallResourceResponse{
		Status:  status,
		Headers: map[string][]string{"Content-Type": {"application/json"}},
		Body:    encoded,
	})
}
