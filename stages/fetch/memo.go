package fetch

import (
	"encoding/json"
	"net/http"

	"github.com/pricetide/pricetide/internal/extract"
	"github.com/pricetide/pricetide/internal/storerule"
	"github.com/pricetide/pricetide/schemas"
)

// memo is what one check of a page leaves for the next.
type memo struct {
	// Offer is the last one read. The validators, if any, vouch for it.
	Offer        *schemas.Offer `json:"offer,omitempty"`
	ETag         string         `json:"etag,omitempty"`
	LastModified string         `json:"modified,omitempty"`
	// Rule is the fingerprint of the store rule that read the offer.
	Rule uint64 `json:"rule,omitempty"`
}

// decodeMemo gives the zero memo for a missing or unusable one, which only costs a whole page.
func decodeMemo(encoded []byte) memo {
	var m memo
	if json.Unmarshal(encoded, &m) != nil || m.Offer.GetPrice().Validate() != nil {
		return memo{}
	}
	return m
}

func (m memo) encode() []byte {
	encoded, _ := json.Marshal(m) // Strings and integers always encode.
	return encoded
}

// under drops the validators if the store's rule has changed, or a 304 would vouch for what the old one read.
func (m memo) under(rule *storerule.Rule) memo {
	if m.Rule != rule.Fingerprint() {
		m.ETag, m.LastModified, m.Rule = "", "", rule.Fingerprint()
	}
	return m
}

// after gives the memo that follows an answer. Validators are kept only while
// the page is priced, so that a 304 always stands for a price.
func (m memo) after(page extract.Result, header http.Header) memo {
	switch page.Status {
	case schemas.Status_STATUS_UNCHANGED:
		return m
	case schemas.Status_STATUS_PRICED:
		return memo{Offer: page.Offer, ETag: clip(header.Get("ETag")), LastModified: clip(header.Get("Last-Modified")), Rule: m.Rule}
	default:
		return memo{Offer: m.Offer}
	}
}
