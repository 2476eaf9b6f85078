package api

import (
	"net/http"
	"net/url"
	"time"
)

const (
	sessionCookie = "pricetide_session"
	sessionLife   = 30 * oneDay
)

// cookiePolicy says which origins may use the session cookie, and whether the cookie needs HTTPS.
type cookiePolicy struct {
	origins *http.CrossOriginProtection
	https   bool
}

// newCookiePolicy returns the policy for the address at which users reach the API, which may be empty.
func newCookiePolicy(publicURL string) cookiePolicy {
	policy := cookiePolicy{origins: http.NewCrossOriginProtection()}
	if address, err := url.Parse(publicURL); err == nil && address.Host != "" {
		policy.https = address.Scheme == "https"
		_ = policy.origins.AddTrustedOrigin(address.Scheme + "://" + address.Host) // Fails only if there is no scheme.
	}
	return policy
}

// checkOrigin keeps another site's page from changing anything with a visitor's cookie.
func (p cookiePolicy) checkOrigin(r *http.Request) error {
	if p.origins.Check(r) != nil {
		return problem(http.StatusForbidden, "a session works only from pricetide's own page: "+
			"send a token in the Authorization header, or set public_url to the page's address")
	}
	return nil
}

// cookie returns the session cookie. A negative life makes the browser delete it.
func (p cookiePolicy) cookie(token string, life time.Duration, overHTTPS bool) http.Cookie {
	return http.Cookie{ //nolint:gosec // Browsers drop a Secure cookie that comes over plain HTTP.
		Name:     sessionCookie,
		Value:    token,
		Path:     "/",
		MaxAge:   int(life.Seconds()),
		HttpOnly: true,
		SameSite: http.SameSiteStrictMode,
		Secure:   p.https || overHTTPS,
	}
}
