package feed

import "strings"

// maxLabelBytes bounds what is kept of an entry.
const maxLabelBytes = 2000

// Picker keeps the entries of watched links as a feed streams by.
type Picker struct {
	keys  map[uint64]uint64 // By item.
	found map[uint64]*Entry // By key; nil until the feed has it.
}

// NewPicker takes links by item id.
func NewPicker(links map[uint64]string) *Picker {
	p := &Picker{keys: make(map[uint64]uint64, len(links)), found: make(map[uint64]*Entry, len(links))}
	for id, address := range links {
		key, _ := keyOf(address)
		p.keys[id], p.found[key] = key, nil
	}
	return p
}

// Visit takes the feed's next entry.
func (p *Picker) Visit(entry Entry) {
	key, ok := keyOf(entry.Link)
	earlier, watched := p.found[key]
	if !ok || !watched {
		return
	}
	for _, text := range []*string{&entry.Link, &entry.SKU, &entry.Title, &entry.GTIN, &entry.ImageURL, &entry.Currency, &entry.Price, &entry.Former, &entry.Sale, &entry.Window} {
		// Cloned, since a cell would hold on to its whole row.
		*text = strings.Clone((*text)[:min(len(*text), maxLabelBytes)])
	}
	kept := entry
	if earlier != nil {
		kept = earlier.merge(entry)
	}
	p.found[key] = &kept
}

// Entries gives each item's entry, the zero one if the feed lacks it.
func (p *Picker) Entries() map[uint64]Entry {
	entries := make(map[uint64]Entry, len(p.keys))
	for id, key := range p.keys {
		entries[id] = Entry{}
		if found := p.found[key]; found != nil {
			entries[id] = *found
		}
	}
	return entries
}
