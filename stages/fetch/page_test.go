package fetch

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

func checkByRule(t *testing.T, task schedule.Task, rule string) report {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rule.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "stores: [%q]\n%s", task.Store, rule), 0o600); err != nil {
		t.Fatal(err)
	}
	rules, err := storerule.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	checker := newPageChecker(polite.Options{Rate: 1000, AllowPrivate: true}, rules)
	return checker.check(t.Context(), schedule.Job{task})[0]
}

func TestAChangedRuleReadsThePageAgain(t *testing.T) {
	store := newShop(t, func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("ETag", `"v1"`); r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		fmt.Fprint(w, `<html><p class="a">$1</p><p class="b">$2</p>`)
	})
	task := schedule.Task{Store: store, ItemID: 1, URL: "http://" + store + "/p"}
	for _, step := range []struct {
		rule   string
		status schemas.Status
		minor  int64
	}{
		{"price: .a", schemas.Status_STATUS_PRICED, 100},
		{"price: .a", schemas.Status_STATUS_UNCHANGED, 100},
		{"price: .b", schemas.Status_STATUS_PRICED, 200},
	} {
		result := checkByRule(t, task, step.rule)
		if got := result.observations[0]; got.GetStatus() != step.status || got.GetOffer().GetPrice().GetMinor() != step.minor {
			t.Errorf("%s: observed %v", step.rule, got)
		}
		task.Memo = result.memo
	}
}

func TestARulesHeadersStayAtItsStore(t *testing.T) {
	cookies := make(chan string, 3)
	other := newShop(t, func(w http.ResponseWriter, r *http.Request) {
		cookies <- r.Header.Get("Cookie")
		serveProduct(w, r)
	})
	store := newShop(t, func(w http.ResponseWriter, r *http.Request) {
		cookies <- r.Header.Get("Cookie")
		http.Redirect(w, r, map[string]string{"/a": "/b", "/b": "http://" + other + "/c"}[r.URL.Path], http.StatusFound)
	})
	checkByRule(t, schedule.Task{Store: store, ItemID: 1, URL: "http://" + store + "/a"}, "headers: {cookie: region=ch}")
	close(cookies)
	var got []string
	for cookie := range cookies {
		got = append(got, cookie)
	}
	if want := `["region=ch" "region=ch" ""]`; fmt.Sprintf("%q", got) != want {
		t.Errorf("the hops saw %q, want %s", got, want)
	}
}

func TestTheFrontPageDoesNotPriceAWithdrawnProduct(t *testing.T) {
	store := newShop(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.Redirect(w, r, "/", http.StatusMovedPermanently)
			return
		}
		serveProduct(w, r)
	})
	result := checkByRule(t, schedule.Task{Store: store, ItemID: 1, URL: "http://" + store + "/kettle"}, "")
	if got := result.observations[0]; got.GetStatus() != schemas.Status_STATUS_GONE {
		t.Errorf("observed %v", got)
	}
}
