package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeairline"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/smtptest"
)

func TestMail(t *testing.T) {
	t.Parallel()
	server := smtptest.Start(t, smtptest.Options{Username: "alerts", Password: "right"})
	working := config.SMTP{
		Host: server.Host, Port: server.Port, Username: "alerts", Password: "right",
		From: "Prices <alerts@example.com>",
	}
	try := func(cfg config.SMTP) Report { return Options{Config: config.Config{SMTP: cfg}}.checkMail(t.Context()) }
	expect(t, try(working), OK, "without TLS")
	if mails := server.Mails(); len(mails) > 0 {
		t.Errorf("it sent %v", mails)
	}

	picky := smtptest.Start(t, smtptest.Options{Username: "alerts", Password: "right", SenderCode: 550})
	selfSigned := httptest.NewTLSServer(nil)
	defer selfSigned.Close()
	untrusted := smtptest.Start(t, smtptest.Options{TLS: selfSigned.TLS})
	for cause, change := range map[string]func(*config.SMTP){
		"smtp.password":           func(c *config.SMTP) { c.Password = "wrong" },
		"does not offer STARTTLS": func(c *config.SMTP) { c.TLS = "starttls" },
		"refused the sender":      func(c *config.SMTP) { c.Port = picky.Port },
		"is not trusted":          func(c *config.SMTP) { c.Port = untrusted.Port },
	} {
		cfg := working
		change(&cfg)
		expect(t, try(cfg), Fault, cause)
	}
}

func tryKeys(t *testing.T, flights config.Flights) Report {
	var report Report
	for _, c := range (Options{Config: config.Config{Flights: flights}, Timeout: time.Minute}).providerChecks() {
		report = append(report, c.runWithTimeout(t.Context())...)
	}
	return report
}

func TestProviderKeys(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := map[string]string{
			"/account.json":                  r.FormValue("api_key"),
			"/aviasales/v3/prices_for_dates": r.Header.Get("X-Access-Token"),
			"/air/airlines":                  strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "),
		}[r.URL.Path]
		switch key {
		case "":
			t.Errorf("%s may cost money", r.URL.Path)
		case "good-key":
			fmt.Fprint(w, `{"total_searches_left": 12, "success": true, "data": []}`)
		case "spent-key":
			fmt.Fprint(w, `{"total_searches_left": 0}`)
		case "busy-key":
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			http.Error(w, `{"error": "Unknown key `+key+`"}`, http.StatusUnauthorized)
		}
	}))
	defer server.Close()

	report := tryKeys(t, config.Flights{
		Order:   []string{"serpapi", "travelpayouts", "duffel"},
		SerpAPI: config.SerpAPI{URL: server.URL, Keys: []config.Secret{"good-key", "wrong-key", "spent-key"}},
		Travelpayouts: config.Travelpayouts{
			URL: server.URL, Keys: []config.Secret{"good-key", "wrong-key", "busy-key"},
		},
		Duffel: config.Duffel{URL: server.URL, Keys: []config.Secret{"good-key", "wrong-key", "duffel_test_a"}},
	})
	for _, name := range []string{"serpapi", "travelpayouts", "duffel"} {
		expect(t, report, OK, name, "key 1")
		expect(t, report, Fault, "key 2", "Replace it in flights."+name+".keys")
	}
	expect(t, report, Fault, "serpapi", "key 3", "Raise the plan")
	expect(t, report, Warning, "travelpayouts", "key 3", "rate limit")
	expect(t, report, Fault, "duffel", "key 3", "test key")
	if strings.Contains(report.String(), "-key") {
		t.Errorf("a key is shown:\n%s", report)
	}
}

func TestAKeyIsTriedAtAGatewayThatServesOnlySearches(t *testing.T) {
	t.Parallel()
	provider, mux := &fakeairline.SerpAPI{}, http.NewServeMux()
	mux.Handle("/search", provider)
	server := httptest.NewServer(mux)
	defer server.Close()

	report := tryKeys(t, config.Flights{
		Order:   []string{"serpapi"},
		SerpAPI: config.SerpAPI{URL: server.URL, Keys: []config.Secret{fakeairline.Key, "wrong-key"}},
	})
	expect(t, report, OK, "key 1")
	expect(t, report, Fault, "key 2", "refused")
	if searches := provider.Searches(); len(searches) > 0 {
		t.Errorf("it paid for %v", searches)
	}
}
