package engine

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"
)

type testRegistry struct {
	address   registry
	integrity string
	downloads atomic.Int32
}

// serveRegistry offers the package @test/whole, @test/cut, which ends early, and @test/bare, which has no digest.
func serveRegistry(t *testing.T) *testRegistry {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	files := fstest.MapFS{"package/index.js": {}, "package/" + libraryName: {Data: []byte("the library")}}
	if err := errors.Join(archive.AddFS(files), archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	sum := sha512.Sum512(packed.Bytes())
	r := &testRegistry{integrity: "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	mux := http.NewServeMux()
	mux.HandleFunc("/@test/whole/"+chdbVersion, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"dist":{"integrity":%q}}`, r.integrity)
	})
	mux.HandleFunc("/@test/whole/-/whole-"+chdbVersion+".tgz", func(w http.ResponseWriter, _ *http.Request) {
		r.downloads.Add(1)
		_, _ = w.Write(packed.Bytes())
	})
	mux.HandleFunc("/@test/cut/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(packed.Bytes()[:60]) })
	mux.HandleFunc("/@test/bare/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"dist":{}}`) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	r.address = registry(server.URL)
	return r
}

func (r *testRegistry) download(t *testing.T, pkg npmPackage) download {
	return download{registry: r.address, pkg: pkg, path: filepath.Join(t.TempDir(), "cache", libraryName), progress: io.Discard}
}

func TestConcurrentCallersDownloadOnce(t *testing.T) {
	r := serveRegistry(t)
	for _, pinned := range []string{r.integrity, ""} {
		d := r.download(t, npmPackage{name: "@test/whole", integrity: pinned})
		var callers errgroup.Group
		for range 4 {
			callers.Go(func() error { return d.ensure(t.Context()) })
		}
		if err := callers.Wait(); err != nil {
			t.Fatal(err)
		}
		library, err := os.ReadFile(d.path)
		if downloads := r.downloads.Swap(0); string(library) != "the library" || downloads != 1 {
			t.Errorf("got %q (%v) in %d downloads", library, err, downloads)
		}
	}
}

func TestBadDownloadLeavesNoLibrary(t *testing.T) {
	r := serveRegistry(t)
	for want, pkg := range map[string]npmPackage{
		"not sha512-other": {name: "@test/whole", integrity: "sha512-other"},
		"unexpected EOF":   {name: "@test/cut", integrity: r.integrity},
		"no SHA-512":       {name: "@test/bare"},
		"404 Not Found":    {name: "@test/absent"},
	} {
		d := r.download(t, pkg)
		if err := d.ensure(t.Context()); err == nil || !strings.Contains(err.Error(), want) || d.done() {
			t.Errorf("%s: got %v, want %q; installed: %t", pkg.name, err, want, d.done())
		}
	}
}

func TestWhichRegistriesMayVouchForAPackage(t *testing.T) {
	for r, want := range map[registry]bool{
		"https://npm.example.com": true, "http://localhost:4873": true, "http://127.0.0.1:4873/npm": true,
		"http://npm.example.com": false, "http://localhost.example.com": false,
	} {
		if r.isTamperProof() != want {
			t.Errorf("%s: got %t", r, !want)
		}
	}
}

func TestUserRegistry(t *testing.T) {
	const npmrc = "; mirror\n@scope:registry=https://scoped.example.com\nregistry = https://file.example.com/npm/\n"
	for _, c := range []struct {
		variable, npmrc string
		want            registry
	}{
		{"", "", defaultRegistry},
		{"", npmrc, "https://file.example.com/npm"},
		{"https://variable.example.com/", npmrc, "https://variable.example.com"},
	} {
		home := t.TempDir()
		t.Setenv("HOME", home)
		t.Setenv("NPM_CONFIG_REGISTRY", "")
		t.Setenv("npm_config_registry", c.variable)
		if err := os.WriteFile(filepath.Join(home, ".npmrc"), []byte(c.npmrc), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := userRegistry(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
