package smoketest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"
)

// grafana is a client of Grafana's HTTP API that does what a browser does to show a dashboard.
type grafana struct{ url, password string }

// object is JSON whose fields are passed on unread.
type object = map[string]json.RawMessage

type dashboard struct {
	Templating struct{ List []variable }
	Panels     []struct {
		Title      string
		Datasource json.RawMessage
		Targets    []json.RawMessage
	}
}

type variable struct {
	Type, Name        string
	Multi             bool
	Query, Datasource json.RawMessage
	Current           struct{ Value string }
}

// queryRequest is the body of POST /api/ds/query. Its times are Unix milliseconds.
type queryRequest struct {
	From    string   `json:"from"`
	To      string   `json:"to"`
	Queries []object `json:"queries"`
}

// openDashboard runs the queries of every variable and panel, and gives the number of rows in each panel.
func (g grafana) openDashboard(ctx context.Context, uid string) (map[string]int, error) {
	var reply struct{ Dashboard dashboard }
	if err := g.call(ctx, http.MethodGet, "/api/dashboards/uid/"+uid, nil, &reply); err != nil {
		return nil, err
	}
	chosen := map[string]string{}
	for _, v := range reply.Dashboard.Templating.List {
		value, err := g.choose(ctx, v, chosen)
		if err != nil {
			return nil, fmt.Errorf("the variable %s: %w", v.Name, err)
		}
		chosen[v.Name] = value
	}
	rows := map[string]int{}
	for _, panel := range reply.Dashboard.Panels {
		for _, target := range panel.Targets {
			frames, err := g.query(ctx, panel.Datasource, target, chosen)
			if err != nil {
				return nil, fmt.Errorf("the panel %q: %w", panel.Title, err)
			}
			for _, frame := range frames {
				rows[panel.Title] += frame.Rows()
			}
		}
	}
	return rows, nil
}

// choose gives a variable's first option, or all of them if it takes several.
func (g grafana) choose(ctx context.Context, v variable, chosen map[string]string) (string, error) {
	if v.Type != "query" {
		return v.Current.Value, nil
	}
	frames, err := g.query(ctx, v.Datasource, v.Query, chosen)
	if err != nil {
		return "", err
	}
	var options []string
	for _, frame := range frames {
		values, _ := frame.FieldByName("value")
		for i := range frame.Rows() {
			options = append(options, fmt.Sprint(values.At(i)))
		}
	}
	switch {
	case len(options) == 0:
		return "", fmt.Errorf("%s offers nothing", v.Query)
	case v.Multi:
		return strings.Join(options, ","), nil
	default:
		return options[0], nil
	}
}

// query runs one query over the last day, with the chosen values in place of its variables.
func (g grafana) query(
	ctx context.Context, source, target json.RawMessage, chosen map[string]string,
) (data.Frames, error) {
	var query object
	expanded := os.Expand(string(target), func(name string) string { return chosen[name] })
	if err := json.Unmarshal([]byte(expanded), &query); err != nil {
		return nil, err
	}
	query["datasource"] = source
	now := time.Now()
	body, err := json.Marshal(queryRequest{
		From:    strconv.FormatInt(now.AddDate(0, 0, -1).UnixMilli(), 10),
		To:      strconv.FormatInt(now.UnixMilli(), 10),
		Queries: []object{query},
	})
	if err != nil {
		return nil, err
	}
	var reply backend.QueryDataResponse
	if err := g.call(ctx, http.MethodPost, "/api/ds/query", body, &reply); err != nil {
		return nil, err
	}
	result := reply.Responses["A"]
	return result.Frames, result.Error
}

// call decodes a successful answer into the value that reply points to.
func (g grafana) call(ctx context.Context, method, path string, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, g.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.SetBasicAuth("admin", g.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return json.Unmarshal(answer, reply)
}
