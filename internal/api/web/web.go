// Package web serves the page, which is a client of the HTTP API like any other.
//
// Its sources are in src, and `make web` bundles them into static. The bundle is committed, so building needs only Go.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

//go:embed static
var static embed.FS

// policy is the page's Content-Security-Policy. It allows nothing from another origin, not even a product's image,
// so showing the page never sends a request to a store.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Register routes each of the page's files by its exact path, which leaves all other paths to the API.
func Register(mux *http.ServeMux) error {
	return fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := static.ReadFile(name)
		if err != nil {
			return err
		}
		path := strings.TrimPrefix(name, "static")
		if path == "/index.html" {
			path = "/{$}"
		}
		mux.Handle("GET "+path, serveFile(name, content))
		return nil
	})
}

// serveFile has browsers ask each time whether their copy is current, so that an upgrade shows at once.
func serveFile(name string, content []byte) http.HandlerFunc {
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("ETag", etag)
		header.Set("Cache-Control", "no-cache")
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	}
}
