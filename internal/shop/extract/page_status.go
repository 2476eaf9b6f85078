package extract

import (
	"net/url"
	"regexp"

	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/schemas"
)

// The HTTP status codes that have a meaning here. They are spelled out because pure rule packages import this one,
// and must not depend on net/http.
const (
	httpOK               = 200
	httpNonAuthoritative = 203
	httpNotModified      = 304
	httpUnauthorized     = 401
	httpForbidden        = 403
	httpNotFound         = 404
	httpGone             = 410
	httpTooManyRequests  = 429
)

// statusOf maps an HTTP status code to a result's status. Decided is false if the body must be read to know it.
func statusOf(code int) (status schemas.Status, decided bool) {
	switch code {
	case 0, httpOK, httpNonAuthoritative:
		return 0, false
	case httpNotModified:
		return schemas.Status_STATUS_UNCHANGED, true
	case httpNotFound, httpGone:
		return schemas.Status_STATUS_GONE, true
	case httpUnauthorized, httpForbidden, httpTooManyRequests:
		return schemas.Status_STATUS_BLOCKED, true
	}
	return schemas.Status_STATUS_ERROR, true
}

// frontPagePath matches the path of a front page, which is empty or names a language, as "en-gb" does.
var frontPagePath = regexp.MustCompile(`^([a-z]{2}([-_/][a-z]{2})?)?$`)

// redirectsToFrontPage reports whether a store answered a product's link with its front page, whose prices are other
// products'.
func (p Page) redirectsToFrontPage() bool {
	from, fromErr := url.Parse(p.Requested)
	to, toErr := url.Parse(p.URL)
	if p.Requested == "" || fromErr != nil || toErr != nil {
		return false
	}
	return link.Store(from) == link.Store(to) && isFrontPage(to) && !isFrontPage(from)
}

func isFrontPage(address *url.URL) bool {
	return address.RawQuery == "" && address.Fragment == "" && frontPagePath.MatchString(pathOf(address))
}
