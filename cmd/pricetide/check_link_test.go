package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
)

func TestCheckFollowsALinkAsTheStageDoes(t *testing.T) {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/old":
			w.Header().Set("Set-Cookie", "session=1")
			_, _ = io.WriteString(w, `<meta http-equiv="refresh" content="0;url=/fan.json">`)
		case r.URL.Path == "/fan.json" && r.Header.Get("Cookie") == "session=1":
			w.Header().Set("Content-Encoding", "br")
			packer := brotli.NewWriter(w)
			_, _ = io.WriteString(packer, `{"name":"Fan","price":18.5,"currency":"CAD"}`)
			_ = packer.Close()
		case r.URL.Path == "/withdrawn":
			http.Redirect(w, r, "/fans", http.StatusFound)
		case r.URL.Path == "/fans":
			_, _ = io.WriteString(w, `<script type="application/ld+json">{"@type":"CollectionPage"}</script>`+checkedPage)
		default:
			http.NotFound(w, r)
		}
	}))
	defer shop.Close()

	config := fileToCheck(t, []byte("fetch: {allow_private: true, rate: 100}"))
	for path, want := range map[string]string{
		"/old":       checkedJSON + `"leads_to":"` + shop.URL + `/fan.json"`,
		"/withdrawn": `{"status":"gone","price":null`,
	} {
		var out strings.Builder
		command := checkCommand{Page: shop.URL + path, Config: config, JSON: true}
		if err := command.run(t.Context(), &out); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: got %s and %v, want %s", path, &out, err, want)
		}
	}
}
