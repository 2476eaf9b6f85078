// Package reading decides what was learned from one check of an item, given the Memo that its last check left:
// whether the link still shows the same product, what to report, and what the next check must know.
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
	// Offer is the last offer reported. If there are validators, a 304 in answer to them means that it still holds.
	Offer *schemas.Offer `json:"offer,omitempty"`
	Validators
	// Rule is the fingerprint of the store rule that read the offer.
	Rule uint64 `json:"rule,omitempty"`
	// Page and Feed are the product as its page and its feed last described it. They are
	// separate, since a feed often has other ids and titles than the pages.
	Page *Identity `json:"page,omitempty"`
	Feed *Identity `json:"feed,omitempty"`
}

// Decode reads a stored memo. It returns the zero memo for a missing or unusable one.
func Decode(encoded []byte) Memo {
	var m Memo
	if json.Unmarshal(encoded, &m) != nil {
		return Memo{}
	}
	if m.Offer.GetPrice().Validate() != nil {
		m.Offer = nil
	}
	if m.Offer == nil || m.Page == nil {
		m.Validators = Validators{} // After a 304, the price or the product would be unknown.
	}
	return m
}

// Encode returns the memo in its stored form.
func (m Memo) Encode() []byte {
	encoded, _ := json.Marshal(m) // Strings and integers always encode.
	return encoded
}

// WithRule returns the memo for a check under the store rule with a given fingerprint. If the rule has changed it drops
// the validators, since a 304 would keep the price that the old rule read.
func (m Memo) WithRule(rule uint64) Memo {
	if m.Rule != rule {
		m.Rule = rule
		m.Validators = Validators{}
	}
	return m
}

// Landing returns the address at which the link's redirects last ended, or "" if there were none. The validators are
// valid only for that page: another page may answer 304 to the same date.
func (m Memo) Landing() string {
	if m.Page == nil {
		return ""
	}
	return m.Page.Landing
}

// KnowsProduct reports whether the memo says which product the item is.
func (m Memo) KnowsProduct() bool { return m.Page != nil || m.Feed != nil }

// WithLastPrice fills a memo that does not know its product, from a price that was reported earlier. It ignores pushed
// and imported prices, since their labels need not be the store's.
func (m Memo) WithLastPrice(item *schemas.Item, offer *schemas.Offer, source schemas.Source) Memo {
	known := &Identity{Title: item.GetTitle(), SKU: item.GetSku(), GTIN: item.GetGtin()}
	switch source {
	case schemas.Source_SOURCE_PAGE:
		m.Page = known
	case schemas.Source_SOURCE_FEED:
		m.Feed = known
	default:
		return m
	}
	m.Offer = cmp.Or(m.Offer, offer)
	m.Validators = Validators{}
	return m
}
