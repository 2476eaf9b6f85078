package smoketest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"github.com/pricetide/pricetide/grafana/internal/plugin"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
)

// TestEmbeddedStack keeps the checks of TestComposeStack in working order where there is no Docker.
func TestEmbeddedStack(t *testing.T) {
	dir := t.TempDir()
	binary, data, logFile := filepath.Join(dir, "pricetide"), filepath.Join(dir, "data"), filepath.Join(dir, "log")
	_, err := run(exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../../cmd/pricetide"))
	must(t, err)
	log, err := os.Create(logFile)
	must(t, err)
	defer log.Close()

	up := exec.CommandContext(t.Context(), binary, "up", "--demo", "--data", data, "--listen", "127.0.0.1:0")
	up.Stderr = log
	up.Cancel = func() error { return up.Process.Signal(os.Interrupt) }
	up.WaitDelay = time.Minute
	must(t, up.Start())
	t.Cleanup(func() { _ = up.Wait() }) // It reports the cancellation.

	var cfg config.Config
	eventually(t, "the stack", func() error {
		cfg, err = engine.Find(data)
		return err
	})
	demoStack{
		log: func() (string, error) {
			text, err := os.ReadFile(logFile)
			return string(text), err
		},
		pricetide: func(args ...string) (string, error) {
			return run(exec.CommandContext(t.Context(), binary, append(args, "--data", data)...))
		},
		grafana: startStandIn(t, cfg.ClickHouse),
	}.check(t)
}

// startStandIn serves the committed dashboards and the plugin's answers at the paths where Grafana does.
func startStandIn(t *testing.T, cfg config.ClickHouse) grafana {
	source, err := plugin.New(t.Context(), backend.DataSourceInstanceSettings{
		JSONData:                fmt.Appendf(nil, `{"address": %q}`, cfg.Addresses[0]),
		DecryptedSecureJSONData: map[string]string{"password": cfg.AnalystPassword.Reveal()},
	})
	must(t, err)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/dashboards/uid/{uid}", func(w http.ResponseWriter, r *http.Request) {
		board, err := os.ReadFile("../dashboards/" + strings.TrimPrefix(r.PathValue("uid"), "pricetide-") + ".json")
		if err == nil {
			err = json.NewEncoder(w).Encode(object{"dashboard": board})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
		}
	})
	mux.HandleFunc("POST /api/ds/query", func(w http.ResponseWriter, r *http.Request) {
		var request queryRequest
		var response *backend.QueryDataResponse
		err := json.NewDecoder(r.Body).Decode(&request)
		if err == nil {
			response, err = answer(r.Context(), source.(backend.QueryDataHandler), request)
		}
		if err == nil {
			err = json.NewEncoder(w).Encode(response)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return grafana{url: server.URL}
}

func answer(
	ctx context.Context, source backend.QueryDataHandler, request queryRequest,
) (*backend.QueryDataResponse, error) {
	from, fromErr := strconv.ParseInt(request.From, 10, 64)
	to, toErr := strconv.ParseInt(request.To, 10, 64)
	query, queryErr := json.Marshal(request.Queries[0])
	if err := errors.Join(fromErr, toErr, queryErr); err != nil {
		return nil, err
	}
	return source.QueryData(ctx, &backend.QueryDataRequest{Queries: []backend.DataQuery{{
		RefID: "A", JSON: query, TimeRange: backend.TimeRange{From: time.UnixMilli(from), To: time.UnixMilli(to)},
	}}})
}
