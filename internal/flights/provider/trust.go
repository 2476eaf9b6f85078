package provider

import (
	"slices"
	"time"
)

// tenure is how long a live provider keeps a fare that it has taken over from a more trusted one.
const tenure = 6 * time.Hour

// memo is what the providers last said of one fare. Their prices differ, so without it a change of provider would pass for a change of price.
type memo struct {
	// Holder is the live provider that last answered, as it has since Since. Live is its price, or zero for no fares.
	Holder string    `json:"holder,omitzero"`
	Since  time.Time `json:"since,omitzero"`
	LiveAt time.Time `json:"live_at,omitzero"`
	Live   int64     `json:"live,omitzero"`
	// Hint is the last cached price that was passed on, and Checked the last that a live search came after.
	Hint    int64 `json:"hint,omitzero"`
	Checked int64 `json:"checked,omitzero"`
}

// order moves the holder ahead of the other live providers while its tenure lasts.
func (m memo) order(accounts []*account, now time.Time) []*account {
	at := slices.IndexFunc(accounts, func(a *account) bool { return a.name == m.Holder })
	if at < 0 || now.Sub(m.Since) > tenure {
		return accounts
	}
	holder, firstLive := accounts[at], slices.IndexFunc(accounts, isLive)
	return slices.Insert(slices.Delete(slices.Clone(accounts), at, at+1), firstLive, holder)
}

func (m *memo) noteLive(provider string, result Result) {
	if m.Holder != provider {
		m.Holder, m.Since = provider, result.ObservedAt
	}
	m.LiveAt, m.Live, m.Checked = result.ObservedAt, result.Offer.GetPrice().GetMinor(), m.Hint
}

// admitCached reports whether a cached price is worth passing on, and notes it if so.
// A live price outranks it for the time given, unless it agrees, or is a lower price that has not been checked.
func (m *memo) admitCached(result Result, outranksFor time.Duration) bool {
	price := result.Offer.GetPrice().GetMinor()
	if result.ObservedAt.Sub(m.LiveAt) < outranksFor {
		lead := price != m.Checked && (m.Live == 0 || price < m.Live)
		if result.Offer.GetFare().GetStale() || price != m.Live && !lead {
			return false
		}
	}
	m.Hint = price
	return true
}
