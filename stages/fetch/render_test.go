package fetch

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/test/browsertest"
	"github.com/pricetide/pricetide/schemas"
)

// serveScripted shows its price only once a script has loaded it.
func serveScripted(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/product" {
		serveProduct(w, r)
		return
	}
	fmt.Fprint(w, `<html><body><script>fetch("/product").then(r => r.text()).then(html => document.body.innerHTML = html)</script>`)
}

func renderingRule(r *rig, store string) string {
	path := filepath.Join(r.t.TempDir(), "rules.yaml")
	r.must(os.WriteFile(path, fmt.Appendf(nil, "stores: [%q]\nrender: true", store), 0o600))
	return path
}

func TestOnlyAStoreWhoseRuleSaysSoIsRendered(t *testing.T) {
	r := newRig(t)
	rendered, plain := r.shop(1, serveScripted), r.shop(1, serveScripted)
	r.start(settings{StoreRules: renderingRule(r, rendered), Browser: browsertest.Path(t)})
	if seen := r.await(rendered, 1)[0]; seen.GetOffer().GetPrice().GetMinor() != 1999 {
		t.Errorf("the rendered check is %v", seen)
	}
	if seen := r.await(plain, 1)[0]; seen.GetOffer() != nil {
		t.Errorf("the plain check is %v", seen)
	}
}

func TestAMissingBrowserIsTheCauseOfAFailedCheck(t *testing.T) {
	r := newRig(t)
	store := r.shop(1, serveScripted)
	r.start(settings{StoreRules: renderingRule(r, store), Browser: "no-such-browser"})
	if seen := r.await(store, 1)[0]; seen.GetStatus() != schemas.Status_STATUS_ERROR || !strings.Contains(seen.GetCause(), "fetch.browser") {
		t.Errorf("the check is %v", seen)
	}
}
