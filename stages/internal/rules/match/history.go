package match

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	lowWindowMs = int64(30 * 24 * time.Hour / time.Millisecond)
	// maxTrail is over three changes every six hours for the whole window.
	maxTrail = 400
	maxPeaks = 64
)

func pointOf(atMs int64, offer *schemas.Offer) *state.Point {
	point := &state.Point{AtMs: atMs, Seller: crc32.ChecksumIEEE([]byte(offer.GetSeller()))}
	if offer.Buyable() {
		point.Minor = offer.GetPrice().GetMinor()
	}
	return point
}

func findPoint(trail []*state.Point, atMs int64) (int, bool) {
	return slices.BinarySearchFunc(trail, atMs, func(point *state.Point, atMs int64) int { return cmp.Compare(point.GetAtMs(), atMs) })
}

// addPoint puts a point in its place, unless the trail has one of that time. A point that
// repeats the one before is kept, since an import may yet bring another between them.
func addPoint(standing *state.ItemPrice, point *state.Point) {
	if at, taken := findPoint(standing.GetHistory(), point.GetAtMs()); !taken {
		standing.History = slices.Insert(standing.History, at, point)
		trim(standing)
	}
}

func removePoint(standing *state.ItemPrice, atMs int64) {
	if at, found := findPoint(standing.GetHistory(), atMs); found {
		standing.History = slices.Delete(standing.History, at, at+1)
	}
}

func markFleeting(standing *state.ItemPrice, atMs int64) {
	if at, found := findPoint(standing.GetHistory(), atMs); found {
		standing.History[at].Transient = true
	}
}

// creditListPrice takes a shop's word that it had the price before an offer, if it shows that very price as the old one.
func creditListPrice(standing *state.ItemPrice, offer *schemas.Offer, atMs int64) {
	at, _ := findPoint(standing.GetHistory(), atMs)
	if list := offer.GetListPrice().GetMinor(); list != 0 && at > 0 && standing.History[at-1].GetMinor() == list {
		standing.History[at-1].Transient = false
	}
}

// trim bounds the trail in age and length. It never forgets a low inside the window, and hands peaks on.
func trim(standing *state.ItemPrice) {
	horizon := standing.History[len(standing.History)-1].GetAtMs() - lowWindowMs
	for len(standing.History) > 1 && standing.History[1].GetAtMs() <= horizon {
		retire(standing, 0)
	}
	if len(standing.History) <= maxTrail {
		return
	}
	// Of the briefest pair in the older half, the higher gives way, so the mean errs low and fires less.
	briefest, least := 0, int64(math.MaxInt64)
	for i := range maxTrail / 2 {
		if span := standing.History[i+2].GetAtMs() - standing.History[i].GetAtMs(); span < least {
			briefest, least = i, span
		}
	}
	first, second := standing.History[briefest], standing.History[briefest+1]
	mixed := first.GetMixed() || second.GetMixed() || first.GetSeller() != second.GetSeller()
	first.Mixed, second.Mixed = mixed, mixed
	if first.GetMinor() != 0 && (second.GetMinor() == 0 || first.GetMinor() <= second.GetMinor()) {
		retire(standing, briefest+1)
		return
	}
	second.AtMs = first.GetAtMs()
	retire(standing, briefest)
}

// retire moves a point from the trail to the peaks.
func retire(standing *state.ItemPrice, index int) {
	point := standing.History[index]
	standing.History = slices.Delete(standing.History, index, index+1)
	if point.GetTransient() || highestSince(standing.GetPeaks(), point.GetAtMs()) >= point.GetMinor() {
		return
	}
	peaks := slices.DeleteFunc(standing.Peaks, func(peak *state.Point) bool {
		return peak.GetAtMs() <= point.GetAtMs() && peak.GetMinor() <= point.GetMinor()
	})
	at, _ := findPoint(peaks, point.GetAtMs())
	standing.Peaks = thin(slices.Insert(peaks, at, point))
}

// thin bounds the peaks by dropping the one that is least above the next, so they err low and by little.
func thin(peaks []*state.Point) []*state.Point {
	if len(peaks) <= maxPeaks {
		return peaks
	}
	lead := func(i int) int64 { return peaks[i].GetMinor() - peaks[i+1].GetMinor() }
	least := 1
	for i := 2; i < len(peaks)-1; i++ {
		if lead(i) < lead(least) {
			least = i
		}
	}
	return slices.Delete(peaks, least, least+1)
}

func highestSince(points []*state.Point, sinceMs int64) int64 {
	var highest int64
	for i := len(points) - 1; i >= 0 && points[i].GetAtMs() >= sinceMs; i-- {
		if !points[i].GetTransient() {
			highest = max(highest, points[i].GetMinor())
		}
	}
	return highest
}

// peakSince gives the highest buyable price that lasted, and began at or after a time.
func peakSince(standing *state.ItemPrice, sinceMs int64) int64 {
	return max(highestSince(standing.GetHistory(), sinceMs), highestSince(standing.GetPeaks(), sinceMs))
}
