package engine_test

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestTheAnalystReachesNothingBeyondTheDatabase(t *testing.T) {
	server := enginetest.Stack(t, engine.ClickHouse).Config.ClickHouse
	private := filepath.Join(t.TempDir(), "private")
	must(t, os.WriteFile(private, []byte("not for analysts"), 0o600))

	const turnedOff, noGrant, fixed = "file() is turned off", "ACCESS_DENIED", "SETTING_CONSTRAINT_VIOLATION"
	for query, want := range map[string]string{
		"SELECT file('PATH')":                                                            turnedOff,
		"SELECT file('PATH') SETTINGS enable_analyzer = 0":                               turnedOff,
		"SELECT file('PATH', '')":                                                        "BAD_ARGUMENTS",
		"SELECT FILE('PATH')":                                                            "UNKNOWN_FUNCTION",
		"SELECT * APPLY file FROM (SELECT 'PATH')":                                       turnedOff,
		"SELECT * FROM values('x String', concat(file('PATH'), ''))":                     "BAD_ARGUMENTS",
		"SELECT * FROM numbers(toUInt64(file('PATH')))":                                  "BAD_ARGUMENTS",
		"SELECT * FROM numbers(toUInt64(file('PATH'))) SETTINGS enable_analyzer = 0":     "BAD_ARGUMENTS",
		"SELECT 1 AS n SETTINGS additional_result_filter = $$toInt8(file('PATH')) = n$$": turnedOff,
		"SELECT quantile(toFloat64(file('PATH')))(1)":                                    "BAD_ARGUMENTS",
		"SELECT arrayMap(file, ['PATH'])":                                                turnedOff,
		"CREATE TEMPORARY TABLE t (x String DEFAULT file('PATH'))":                       noGrant,
		"DROP FUNCTION file":                                                             noGrant,
		"SELECT * FROM file('PATH', RawBLOB)":                                            noGrant,
		"SELECT * FROM 'PATH'":                                                           "UNKNOWN_TABLE",
		"SELECT * FROM url('http://" + server.HTTPAddress + "/ping', RawBLOB)":           noGrant,
		"SELECT * FROM remote('" + server.Addresses[0] + "', system.one)":                noGrant,
		"SELECT 1 SETTINGS format_template_row = 'PATH' FORMAT Template":                 fixed,
		"SELECT 1 SETTINGS format_schema = 'PATH:Row' FORMAT Protobuf":                   fixed,
		"SELECT * FROM system.users":                                                     noGrant,
		"SELECT * FROM system.processes":                                                 noGrant,
		"SELECT * FROM system.server_settings":                                           noGrant,
		"SELECT 1 SETTINGS readonly = 0":                                                 "READONLY",
		"SELECT 1 SETTINGS max_execution_time = 0":                                       fixed,
		"SELECT sleep(1) SETTINGS max_execution_time = 0.01":                             "TIMEOUT_EXCEEDED",
		"SELECT groupArray(number) FROM numbers(1e7) SETTINGS max_memory_usage = 1":      "MEMORY_LIMIT_EXCEEDED",
	} {
		body := strings.NewReader(strings.ReplaceAll(query, "PATH", private))
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+server.HTTPAddress, body)
		must(t, err)
		request.SetBasicAuth(server.AnalystUsername, server.AnalystPassword.Reveal())
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		answer, err := io.ReadAll(response.Body)
		must(t, errors.Join(err, response.Body.Close()))
		if !strings.Contains(string(answer), want) || strings.Contains(string(answer), "not for analysts") {
			t.Errorf("%s\ngot %.300s\nwant %s", query, answer, want)
		}
	}
}
