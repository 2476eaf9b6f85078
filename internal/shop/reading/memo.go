// Package reading decides what one reading of an item means, given what its last check left behind:
// whether the link still shows the same product, what is reported, and what the next check must know.
//
// Its functions are pure. They do not allocate while a page keeps its labels.
package reading

import (
	"cmp"
	"encoding/json"

	"github.com/pricetide/pricetide/schemas"
)

// Validators make a request conditional.
type Validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"modified,omitempty"`
}

// Memo is what one check of an item leaves for the next. A new item has the zero value.
// What a memo points to is never altered, so copies may share it.
type Memo struct {
	// Offer is the last one reported. The validators, if any, vouch for it.
	Offer *schemas.Offer `json:"offer,omitempty"`
	Validators
	// Rule is the fingerprint of the store rule that read the offer.
	Rule uint64 `json:"rule,omitempty"`
	// Page and Feed are the product as each last described it. They are kept
	// apart, since a feed often has other ids and titles than the pages.
	Page *Identity `json:"page,omitempty"`
	Feed *Identity `json:"feed,omitempty"`
}

// Decode gives the zero memo for a missing or unusable one.
func Decode(encoded []byte) Memo {
	var m Memo
	if json.Unmarshal(encoded, &m) != nil {
		return Memo{}
	}
	if m.Offer.GetPrice().Validate() != nil {
		m.Offer = nil
	}
	if m.Offer == nil || m.Page == nil {
		m.Validators = Validators{} // A 304 would tell neither the price nor the product.
	}
	return m
}

// Encode gives what Decode reads.
func (m Memo) Encode() []byte {
	encoded, _ := json.Marshal(m) // Strings and integers always encode.
	return encoded
}

// Under drops the validators if the store's rule has changed, or a 304 would vouch for what the old one read.
func (m Memo) Under(rule uint64) Memo {
	if m.Rule != rule {
		m.Validators, m.Rule = Validators{}, rule
	}
	return m
}

// Landing gives the address at which the link's redirects last ended, or nothing if they led to no other.
// The validators are that page's alone: another may well answer 304 to the same date.
func (m Memo) Landing() string {
	if m.Page == nil {
		return ""
	}
	return m.Page.Landing
}

// KnowsProduct reports whether the memo says which product the item is.
func (m Memo) KnowsProduct() bool { return m.Page != nil || m.Feed != nil }

// Recalled fills a memo that does not know its product, from a price that was reported earlier.
// Pushed and imported prices are of no use, since their labels need not be the store's.
func (m Memo) Recalled(item *schemas.Item, offer *schemas.Offer, source schemas.Source) Memo {
	known := &Identity{Title: item.GetTitle(), SKU: item.GetSku(), GTIN: item.GetGtin()}
	switch source {
	case schemas.Source_SOURCE_PAGE:
		m.Page = known
	case schemas.Source_SOURCE_FEED:
		m.Feed = known
	default:
		return m
	}
	m.Offer, m.Validators = cmp.Or(m.Offer, offer), Validators{}
	return m
}
