package plugin_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/grpcplugin"
	"github.com/grafana/grafana-plugin-sdk-go/data"
	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"github.com/pricetide/pricetide/grafana/internal/query"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// host plays Grafana to the built plugin.
type host struct {
	protocol goplugin.ClientProtocol
	context  backend.PluginContext
}

func launch(t *testing.T) host {
	binary := filepath.Join(t.TempDir(), "gpx_pricetide")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../../gpx_pricetide").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	client := goplugin.NewClient(&goplugin.ClientConfig{
		Cmd:              exec.CommandContext(t.Context(), binary),
		HandshakeConfig:  goplugin.HandshakeConfig{ProtocolVersion: grpcplugin.ProtocolVersion, MagicCookieKey: grpcplugin.MagicCookieKey, MagicCookieValue: grpcplugin.MagicCookieValue},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Logger:           hclog.NewNullLogger(),
		Plugins: goplugin.PluginSet{
			"data": &grpcplugin.DataGRPCPlugin{}, "diagnostics": &grpcplugin.DiagnosticsGRPCPlugin{}, "resource": &grpcplugin.ResourceGRPCPlugin{},
		},
	})
	t.Cleanup(client.Kill)
	protocol, err := client.Client()
	must(t, err)
	return host{protocol: protocol}
}

// as gives a host whose data source logs in as the analyst of cfg.
func (h host) as(t *testing.T, cfg config.ClickHouse) host {
	settings, err := json.Marshal(map[string]string{"address": cfg.Addresses[0], "database": cfg.Database, "username": cfg.AnalystUsername})
	must(t, err)
	h.context = backend.PluginContext{PluginID: query.PluginID, DataSourceInstanceSettings: &backend.DataSourceInstanceSettings{
		UID: t.Name(), Updated: time.Now(), JSONData: settings, DecryptedSecureJSONData: map[string]string{"password": cfg.AnalystPassword.Reveal()},
	}}
	return h
}

func dispense[Client any](t *testing.T, h host, name string) Client {
	t.Helper()
	raw, err := h.protocol.Dispense(name)
	must(t, err)
	client, ok := raw.(Client)
	if !ok {
		t.Fatalf("%s is a %T", name, raw)
	}
	return client
}

// ask sends the queries in one request, and gives their responses in order.
func (h host) ask(t *testing.T, from, to time.Time, queries ...string) []backend.DataResponse {
	t.Helper()
	request := &backend.QueryDataRequest{PluginContext: h.context}
	for i, text := range queries {
		request.Queries = append(request.Queries, backend.DataQuery{RefID: string(rune('A' + i)), JSON: []byte(text), TimeRange: backend.TimeRange{From: from, To: to}})
	}
	raw, err := dispense[grpcplugin.DataClient](t, h, "data").QueryData(t.Context(), backend.ToProto().QueryDataRequest(request))
	must(t, err)
	response, err := backend.FromProto().QueryDataResponse(raw)
	must(t, err)
	var responses []backend.DataResponse
	for _, q := range request.Queries {
		responses = append(responses, response.Responses[q.RefID])
	}
	return responses
}

func (h host) frames(t *testing.T, from, to time.Time, text string) data.Frames {
	t.Helper()
	response := h.ask(t, from, to, text)[0]
	if response.Error != nil {
		t.Fatalf("%s: %v", text, response.Error)
	}
	return response.Frames
}
