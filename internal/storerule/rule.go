// Package storerule holds what is known about reading particular stores. Rules are YAML that people can share.
package storerule

// Rule says how to read one store.
type Rule struct {
	// Render has the store's pages read in a browser.
	Render bool  `yaml:"render"`
	Feed   *Feed `yaml:"feed"`
}

// Feed is a source of many prices at once.
type Feed struct {
	// Kind is merchant, shopify or woocommerce.
	Kind string `yaml:"kind"`
	// URL is the feed's address or, for a platform, the shop's if that is not the root of its links.
	URL string `yaml:"url"`
}

// Set is rules by store. A nil Set has none.
type Set struct{ byStore map[string]*Rule }

// For gives a store's rule, or nil.
func (s *Set) For(store string) *Rule {
	if s == nil {
		return nil
	}
	return s.byStore[store]
}
