// Package link reads product links as people paste them, and decides which
// links are the same item.
//
// Item ids are stored, so a change to what makes an identity splits the history
// of every item it touches. Where in doubt two links stay two items: that costs
// a request, while merging two variants would cost a false alert.
package link

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/pricetide/pricetide/internal/base/ident"
)

// MaxLength is the most bytes that a link may have.
const MaxLength = 4096

const example = "https://shop.example/product"

// Link is a product's address in canonical form.
type Link struct {
	URL    string // The address to fetch and to show.
	Store  string // See the function Store.
	ItemID uint64
}

// Parse reads a link. One with no scheme is taken as https.
func Parse(raw string) (Link, error) {
	address, err := parseAddress(strings.TrimSpace(raw))
	if err != nil {
		return Link{}, err
	}
	query := withoutTracking(splitQuery(address.RawQuery))
	identifying := query
	if asin, ok := amazonASIN(address); ok {
		query, identifying = reduceAmazon(address, asin, query)
	}
	address.RawQuery = query.String()
	address.ForceQuery = false
	fragment := variantFragment(address.EscapedFragment())
	address.Fragment = ""

	canonical := join(address.String(), "#", fragment)
	if len(canonical) > MaxLength {
		return Link{}, tooLong(canonical)
	}
	store := Store(address)
	identity := store + NormalizeEscapes(address.EscapedPath())
	identity = join(identity, "?", identifying.identity())
	identity = join(identity, "#", NormalizeEscapes(fragment))
	return Link{URL: canonical, Store: store, ItemID: ident.Link(identity)}, nil
}

var (
	schemePrefix = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+-]*:(\D|$)`) // A digit would start a port.
	errNoHost    = errors.New("the link names no shop: paste the whole address, like " + example)
)

func parseAddress(text string) (*url.URL, error) {
	if len(text) > MaxLength {
		return nil, tooLong(text)
	}
	bare := !schemePrefix.MatchString(text)
	if bare {
		text = "https://" + strings.TrimPrefix(text, "//")
	}
	address, err := url.Parse(escapeUnsafe(text))
	switch {
	case err != nil:
		// The error is unwrapped, since its wrapper quotes the link with any password in it.
		return nil, fmt.Errorf("the link cannot be read (%w): paste the whole address, like %s",
			errors.Unwrap(err), example)
	case address.Scheme != "http" && address.Scheme != "https":
		return nil, fmt.Errorf("%.20s: links cannot be watched: use an http or https link, like %s",
			address.Scheme, example)
	case address.User != nil:
		return nil, errors.New("the link holds a user name or password: remove everything between // and @")
	case address.Hostname() == "", bare && !strings.ContainsAny(address.Host, ".:"):
		return nil, errNoHost
	}
	address.Host, err = canonicalHost(address)
	if err != nil {
		return nil, err
	}
	if address.Path == "" {
		address.Path = "/"
	}
	return address.ResolveReference(address), nil // Removes dot segments.
}

func tooLong(text string) error {
	return fmt.Errorf("the link is %d bytes long and the limit is %d: use the product page's own address",
		len(text), MaxLength)
}

// join puts a separator between head and tail, unless tail is empty.
func join(head, separator, tail string) string {
	if tail == "" {
		return head
	}
	return head + separator + tail
}

// SamePage reports whether two links are one item, or would be but for a final slash.
func SamePage(a, b string) bool {
	first, firstErr := Parse(withoutFinalSlash(a))
	second, secondErr := Parse(withoutFinalSlash(b))
	return firstErr == nil && secondErr == nil && first.ItemID == second.ItemID
}

func withoutFinalSlash(address string) string {
	end := strings.IndexAny(address, "?#")
	if end < 0 {
		end = len(address)
	}
	return strings.TrimSuffix(address[:end], "/") + address[end:]
}
