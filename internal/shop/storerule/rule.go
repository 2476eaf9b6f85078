// Package storerule holds what is known about reading particular stores. Rules are YAML that people can share.
package storerule

import (
	"net/textproto"
	"net/url"
	"slices"

	"github.com/pricetide/pricetide/internal/shop/link"
)

// Rule says how to read one store.
type Rule struct {
	Stores []string `yaml:"stores"`
	// Locale, such as de-CH, settles what "$" or "kr" stands for.
	Locale string `yaml:"locale"`
	// Currency applies to an amount whose own mark does not name another.
	Currency string `yaml:"currency"`
	// Headers are sent with each request to the store.
	Headers map[string]string `yaml:"headers"`
	// Only keeps the general reader from answering where Price finds nothing.
	Only bool `yaml:"only"`

	Price       Field `yaml:"price"`
	ListPrice   Field `yaml:"list_price"`
	CouponPrice Field `yaml:"coupon_price"`
	Seller      Field `yaml:"seller"`
	Title       Field `yaml:"title"`
	SKU         Field `yaml:"sku"`
	GTIN        Field `yaml:"gtin"`
	Image       Field `yaml:"image"`
	// SoldOut and InStock apply if they find anything. SoldOut wins if both do.
	SoldOut Field `yaml:"sold_out"`
	InStock Field `yaml:"in_stock"`

	// Render has the store's pages read in a browser.
	Render bool  `yaml:"render"`
	Feed   *Feed `yaml:"feed"`

	fingerprint uint64
}

// Feed is a source of many prices at once.
type Feed struct {
	// Kind is merchant, shopify or woocommerce.
	Kind string `yaml:"kind"`
	// URL is a merchant feed's address. For a platform it is the shop's base address, if that is not the host's root.
	URL string `yaml:"url"`
}

// Fingerprint changes when the rule does. It is zero for no rule.
func (r *Rule) Fingerprint() uint64 {
	if r == nil {
		return 0
	}
	return r.fingerprint
}

// Header returns the headers to send to the store, in a form that is assignable to http.Header. The rule may be nil.
func (r *Rule) Header() map[string][]string {
	if r == nil {
		return nil
	}
	header := textproto.MIMEHeader{}
	for name, value := range r.Headers {
		header.Set(name, value)
	}
	return header
}

// ReadsJSON reports whether the store's links may answer with JSON instead of a page. The rule may be nil.
func (r *Rule) ReadsJSON() bool {
	return r != nil && slices.ContainsFunc(r.Price, func(l Locator) bool { return l.CSS == nil })
}

// Set holds rules by store. A nil Set is empty.
type Set struct{ byStore map[string]*Rule }

// For returns a store's rule, or nil.
func (s *Set) For(store string) *Rule {
	if s == nil {
		return nil
	}
	return s.byStore[store]
}

// ForURL returns the rule of the store that an address belongs to, or nil.
func (s *Set) ForURL(address string) *Rule {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	return s.For(link.Store(parsed))
}
