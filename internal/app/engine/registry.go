package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const (
	defaultRegistry registry = "https://registry.npmjs.org"
	maxManifestSize          = 1 << 20
	stallLimit               = time.Minute
)

var errStalled = fmt.Errorf("the registry sent nothing for %s", stallLimit)

// registry is the base address of an npm registry. It is read directly, so Node is not needed.
type registry string

// npmPackage is a package at chdbVersion.
type npmPackage struct {
	name      string
	integrity string
}

// userRegistry returns the registry that npm would use for this user.
func userRegistry() registry {
	chosen := cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY"), npmrcRegistry())
	return cmp.Or(registry(strings.TrimRight(chosen, "/")), defaultRegistry)
}

func npmrcRegistry() string {
	home, _ := os.UserHomeDir()
	settings, _ := os.ReadFile(filepath.Join(home, ".npmrc")) // Most users have none.
	var chosen string
	for line := range strings.Lines(string(settings)) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == "registry" {
			chosen = strings.Trim(value, " \t\r\n\"'")
		}
	}
	return chosen
}

// integrity returns the pinned digest of a package, or else the published one.
func (r registry) integrity(ctx context.Context, pkg npmPackage) (string, error) {
	if pkg.integrity != "" {
		return pkg.integrity, nil
	}
	if !r.isTamperProof() {
		return "", errors.New("this platform has no pinned digest, so the registry must be reached over HTTPS")
	}
	body, _, err := r.get(ctx, pkg.name+"/"+chdbVersion)
	if err != nil {
		return "", err
	}
	defer body.Close()
	var manifest struct {
		Dist struct {
			Integrity string `json:"integrity"`
		} `json:"dist"`
	}
	if err := json.NewDecoder(io.LimitReader(body, maxManifestSize)).Decode(&manifest); err != nil {
		return "", fmt.Errorf("reading its manifest: %w", err)
	}
	if !strings.HasPrefix(manifest.Dist.Integrity, "sha512-") {
		return "", errors.New("the registry publishes no SHA-512 digest for it")
	}
	return manifest.Dist.Integrity, nil
}

// isTamperProof reports whether nobody on the way could swap both a package and its digest.
func (r registry) isTamperProof() bool {
	address, err := url.Parse(string(r))
	if err != nil {
		return false
	}
	host := address.Hostname()
	return address.Scheme == "https" || host == "localhost" || net.ParseIP(host).IsLoopback()
}

func (r registry) tarball(ctx context.Context, pkg npmPackage) (body io.ReadCloser, size int64, err error) {
	return r.get(ctx, fmt.Sprintf("%s/-/%s-%s.tgz", pkg.name, path.Base(pkg.name), chdbVersion))
}

// get lets a slow response take any time, but gives up after stallLimit without data.
func (r registry) get(ctx context.Context, resource string) (body io.ReadCloser, size int64, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	stall := time.AfterFunc(stallLimit, func() { cancel(errStalled) })
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(r)+"/"+resource, nil)
	if err != nil {
		return nil, 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, 0, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return stallTimedBody{ReadCloser: response.Body, stall: stall}, response.ContentLength, nil
}

// stallTimedBody restarts the stall timer at every read.
type stallTimedBody struct {
	io.ReadCloser
	stall *time.Timer
}

func (b stallTimedBody) Read(p []byte) (int, error) {
	b.stall.Reset(stallLimit)
	return b.ReadCloser.Read(p)
}
