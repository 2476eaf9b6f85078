package rollup

import "slices"

// MsPerDay is the length of a UTC day.
const MsPerDay = 24 * 60 * 60 * 1000

// Row is a reading and its place in history.
type Row struct {
	Reading
	IsChange bool
	// PreviousPrice is set on a change that follows an offer in the same currency from the same seller.
	PreviousPrice int64
}

// Prices sums up the buyable prices of a day since its last change of currency. The zero value has none.
type Prices struct {
	Currency               string
	Open, Low, High, Close int64
}

func (p Prices) with(offer Offer) Prices {
	switch {
	case !offer.buyable():
		return p
	case offer.Currency != p.Currency:
		return Prices{
			Currency: offer.Currency,
			Open:     offer.Price,
			Low:      offer.Price,
			High:     offer.Price,
			Close:    offer.Price,
		}
	default:
		p.Low = min(p.Low, offer.Price)
		p.High = max(p.High, offer.Price)
		p.Close = offer.Price
		return p
	}
}

// Day is the rollup of one UTC day.
type Day struct {
	// Number counts days since 1970.
	Number int64
	Prices
}

// History is rows and days of one item.
type History struct {
	Rows []Row
	Days []Day
}

// Head is all that the fold needs to go on from the end of a history. The zero value starts one.
type Head struct {
	// Offer is the newest that counts. It was first read at ChangedAtMs and last at SeenAtMs.
	Offer                 Offer
	ChangedAtMs, SeenAtMs int64
	// FoldedToMs is the time of the last reading, retracted or not.
	FoldedToMs int64
	// ImportedToMs is the time of the last imported reading.
	ImportedToMs int64
	// Today is the day of SeenAtMs, so far.
	Today Prices
}

// Continues reports whether normalized readings leave the history before h as it is.
func (h Head) Continues(readings []Reading) bool {
	if len(readings) > 0 && readings[0].AtMs <= h.FoldedToMs {
		return false
	}
	// A further import closes any gaps that live readings have left since the last one.
	return h.ImportedToMs == 0 || dayOf(h.ImportedToMs) == dayOf(h.SeenAtMs) || lastImport(readings) == 0
}

// Fold adds normalized readings that continue h. It gives the new head, a row
// for each reading, and the days that are new or altered.
//
// A day is known if it has a reading or lies between two imported ones. It opens
// with the offer of the day before if that day is known too.
func (h Head) Fold(readings []Reading) (Head, History) {
	f := folder{Head: h, storedDay: Day{Number: dayOf(h.SeenAtMs), Prices: h.Today}}
	f.Rows = make([]Row, len(readings))
	importedTo := lastImport(readings)
	for i, reading := range readings {
		f.Rows[i].Reading = reading
		f.FoldedToMs = reading.AtMs
		if reading.Retracted {
			continue
		}
		// Of several readings at one instant, the first holds.
		if reading.AtMs > f.SeenAtMs {
			f.advanceTo(dayOf(reading.AtMs), f.ImportedToMs != 0 && reading.AtMs <= importedTo)
			f.accept(&f.Rows[i])
		}
		if reading.Key().Imported {
			f.ImportedToMs = reading.AtMs
		}
	}
	f.emit(dayOf(f.SeenAtMs), f.Today)
	return f.Head, f.History
}

type folder struct {
	Head
	History
	// storedDay is the head's day as an earlier fold gave it.
	storedDay Day
}

// advanceTo ends the days before day. Those without a reading are known only if unbroken.
func (f *folder) advanceTo(day int64, unbroken bool) {
	today := dayOf(f.SeenAtMs)
	if day == today {
		return
	}
	f.emit(today, f.Today)
	f.Today = Prices{}
	if unbroken || day == today+1 {
		f.Today = f.Today.with(f.Offer)
		for quiet := today + 1; quiet < day; quiet++ {
			f.emit(quiet, f.Today)
		}
	}
}

func (f *folder) accept(row *Row) {
	if row.differsFrom(f.Offer) {
		row.IsChange = true
		f.ChangedAtMs = row.AtMs
		if row.Currency == f.Offer.Currency && row.Seller == f.Offer.Seller {
			row.PreviousPrice = f.Offer.Price
		}
	}
	f.Offer = row.Offer
	f.SeenAtMs = row.AtMs
	f.Today = f.Today.with(row.Offer)
}

func (f *folder) emit(number int64, prices Prices) {
	if day := (Day{Number: number, Prices: prices}); prices != (Prices{}) && day != f.storedDay {
		f.Days = append(f.Days, day)
	}
}

// lastImport gives the time of the last imported reading, or zero.
func lastImport(readings []Reading) int64 {
	for _, reading := range slices.Backward(readings) {
		if reading.Key().Imported && !reading.Retracted {
			return reading.AtMs
		}
	}
	return 0
}

func dayOf(atMs int64) int64 { return atMs / MsPerDay }
