package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/stages/dedup"
)

// ask gives the status and body of a GET. The token may be empty.
func ask(t *testing.T, address, token string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(body)
}

func TestAStallIsShownAndToldUntilItEnds(t *testing.T) {
	t.Parallel()
	if *onCluster {
		t.Skip("it reaches into the Redis of `up`")
	}
	s, store := startStack(t, hasty), &fakeshop.Shop{}
	admin, shopper := s.addUser("admin", "--admin"), s.addUser("shopper")
	expectMetricsOnlyForAdminsBehindAProxy(t, s, admin, shopper)
	store.Put("/p", priced("120.00"))
	item := shopper.watch(serve(t, store)+"/p", "")
	shopper.awaitConfirmed(item, "120.00")

	// Redis refuses to read a string as a table, so every batch of dedup fails.
	cfg, err := engine.Find(s.data)
	must(t, err)
	redis, err := connect.Redis(cfg.Redis)
	must(t, err)
	defer redis.Close()
	var tables []string
	for partition := range max(cfg.Kafka.Partitions, 4) {
		table := fmt.Sprintf("pt:stage:{%s:%d}:table:%s", dedup.Name, partition, dedup.LastChecks.Name)
		must(t, redis.Set(t.Context(), table, "", 0).Err())
		tables = append(tables, table)
	}
	store.Put("/p", priced("125.00"))

	page := openTab(t)
	time.Sleep(20 * time.Second) // No stall shows sooner.
	eventually(t, "/readyz naming dedup", true, func() bool {
		status, body := ask(t, "http://"+s.address+"/readyz", "")
		return status == http.StatusServiceUnavailable && strings.Contains(body, "dedup has stalled")
	})
	page.do(chromedp.Navigate(s.run("user", "link", "admin")))
	page.see("main [role=status]", "New prices are not coming through", "The dedup role has a backlog")
	if stall := shopper.call(http.MethodGet, "/v1/status", nil)["stalls"].([]any)[0].(object); stall["advice"] != nil {
		t.Errorf("a user is given an admin's advice: %v", stall)
	}
	// On a busy machine, history may stall too while ClickHouse starts.
	noticesOfDedup := func() []notification {
		return slices.DeleteFunc(admin.notifications(), func(n notification) bool {
			return !strings.Contains(n.Detail, "dedup")
		})
	}
	eventually(t, "the admin's notices", 1, func() int { return len(noticesOfDedup()) })

	must(t, redis.Del(t.Context(), tables...).Err())
	shopper.awaitConfirmed(item, "125.00")
	s.awaitReady(s.address)
	told := noticesOfDedup()
	if len(told) != 1 || told[0].Kind != "stalled" || len(shopper.notifications()) > 0 {
		t.Errorf("the admin was told %+v, and the user %+v", told, shopper.notifications())
	}
	if summary := s.run("dead-letters", "replay"); summary != "Dead letters replayed: 0" {
		t.Errorf("a server's error left dead letters: %s", summary)
	}
}

func expectMetricsOnlyForAdminsBehindAProxy(t *testing.T, s *stack, admin, shopper *user) {
	direct := &url.URL{Scheme: "http", Host: s.address}
	proxy := serve(t, httputil.NewSingleHostReverseProxy(direct))
	for _, try := range []struct {
		address, token string
		want           int
	}{
		{direct.String(), "", http.StatusOK},
		{proxy, "", http.StatusUnauthorized},
		{proxy, "wrong", http.StatusUnauthorized},
		{proxy, shopper.token, http.StatusForbidden},
		{proxy, admin.token, http.StatusOK},
	} {
		status, body := ask(t, try.address+"/metrics", try.token)
		if status != try.want || strings.Contains(body, "pricetide_stage") != (try.want == http.StatusOK) {
			t.Errorf("%+v: got %d, %.80s", try, status, body)
		}
	}
}
