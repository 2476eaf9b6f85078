package app

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pricetide/pricetide/internal/view/catalog"
)

// metricsHandler serves the metrics. They name the stores that users watch, so a request that comes
// through a proxy needs an admin's token.
func (pr *process) metricsHandler() http.HandlerFunc {
	metrics := promhttp.HandlerFor(pr.metrics, promhttp.HandlerOpts{})
	_, port, _ := net.SplitHostPort(pr.Listener.Addr().String())
	// A proxy need not leave any trace on a request, so behind a known one no request counts as direct.
	behindProxy := pr.has(API) && isBehindProxy(pr.Config.PublicURL, port)
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if (!behindProxy && isDirect(r, port)) || pr.requireAdmin(w, r) {
			metrics.ServeHTTP(w, r)
		}
	}
}

// requireAdmin reports whether a request has an admin's token. If it has not, requireAdmin writes the refusal.
func (pr *process) requireAdmin(w http.ResponseWriter, r *http.Request) bool {
	const refusal = "through a proxy, /metrics needs an admin's token: send the header `Authorization: Bearer TOKEN`"
	ctx, cancel := context.WithTimeout(r.Context(), pingTimeout)
	defer cancel()
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	user, _, err := catalog.New(pr.pipeline.Redis()).Identify(ctx, strings.TrimSpace(token))
	switch {
	case errors.Is(err, catalog.ErrNotFound):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, refusal, http.StatusUnauthorized)
	case err != nil:
		http.Error(w, "the token cannot be checked, as Redis does not answer", http.StatusServiceUnavailable)
	case !user.GetAdmin():
		http.Error(w, refusal, http.StatusForbidden)
	default:
		return true
	}
	return false
}

// isBehindProxy reports whether other machines reach the public URL by way of something other than the listener.
func isBehindProxy(publicURL, port string) bool {
	public, err := url.Parse(publicURL)
	if err != nil {
		return false
	}
	if host := public.Hostname(); host == "" || host == "localhost" || net.ParseIP(host).IsLoopback() {
		return false
	}
	return public.Scheme != "http" || portOf(public.Host) != port || strings.Trim(public.Path, "/") != ""
}

// isDirect reports whether a request shows no sign of a proxy. A client can add such signs, but not remove them.
func isDirect(r *http.Request, port string) bool {
	for name := range r.Header {
		if isProxyHeader(strings.ToLower(name)) {
			return false
		}
	}
	// By default, nginx adds no header but speaks HTTP/1.0.
	return r.ProtoAtLeast(1, 1) && portOf(r.Host) == port
}

func isProxyHeader(name string) bool {
	fragments := []string{"forwarded", "real-ip", "client-ip", "connecting-ip", "x-original-", "x-envoy-"}
	inName := func(fragment string) bool { return strings.Contains(name, fragment) }
	return name == "via" || slices.ContainsFunc(fragments, inName)
}

func portOf(host string) string { return cmp.Or((&url.URL{Host: host}).Port(), "80") }
