package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/api/web"
)

func get(t *testing.T, path, etag string) *httptest.ResponseRecorder {
	t.Helper()
	mux := http.NewServeMux()
	if err := web.Register(mux); err != nil {
		t.Fatal(err)
	}
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
	request.Header.Set("If-None-Match", etag)
	reply := httptest.NewRecorder()
	mux.ServeHTTP(reply, request)
	return reply
}

func TestFilesAreTypedGuardedAndRevalidated(t *testing.T) {
	for path, kind := range map[string]string{
		"/":                "text/html",
		"/assets/app.js":   "javascript",
		"/assets/app.css":  "text/css",
		"/assets/icon.svg": "image/svg+xml",
	} {
		reply := get(t, path, "")
		if got := reply.Header().Get("Content-Type"); reply.Code != http.StatusOK || !strings.Contains(got, kind) {
			t.Errorf("%s: got %d %s, want 200 %s", path, reply.Code, got, kind)
		}
		if policy := reply.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: the policy %q is not strict", path, policy)
		}
		if again := get(t, path, reply.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s: got %d for a current copy, want 304", path, again.Code)
		}
	}
}

func TestOtherPathsAreLeftToTheAPI(t *testing.T) {
	for _, path := range []string{"/v1/watches", "/assets/", "/src/main.tsx"} {
		if reply := get(t, path, ""); reply.Code != http.StatusNotFound {
			t.Errorf("%s: got %d, want 404", path, reply.Code)
		}
	}
}
