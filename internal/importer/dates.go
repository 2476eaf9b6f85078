package importer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pricetide/pricetide/internal/importer/rows"
)

type dateOrder string

const (
	dayFirst   dateOrder = "dmy"
	monthFirst dateOrder = "mdy"
)

const maxDateBytes = 100

// date is a cell's date and time, before the file's dialect settles what the cell leaves open.
type date struct {
	year, month, day int
	clock            time.Duration
	// zone is nil if the cell names none.
	zone *time.Location
	// order is the order of day and month that the spelling proves, if any.
	order dateOrder
	// swappable is set for 01/02/2024, which is held as if the day came first.
	swappable bool
}

func (d date) in(fallback *time.Location) time.Time {
	seconds, nanoseconds := int(d.clock/time.Second), int(d.clock%time.Second)
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, seconds, nanoseconds, cmp.Or(d.zone, fallback))
}

func dateOf(t time.Time, zone *time.Location) date {
	t = t.UTC()
	return date{year: t.Year(), month: int(t.Month()), day: t.Day(), clock: t.Sub(t.Truncate(24 * time.Hour)), zone: zone}
}

var (
	// serialPattern is a spreadsheet's count of days. Five digits span 1927 to 2173.
	serialPattern = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)
	serialEpoch   = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

	// A zone's name counts only after its offset, since names such as CST and IST are not unique.
	clockPattern = regexp.MustCompile(`(?:^|[\s,t_])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s*(?:([ap])\.?m\b\.?)?` +
		`\s*(z\b|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?(?:\s+[a-z]{3,5}$|\s*\(.*\)$|\[.*\]$)?)?`)
)

func parseDate(text string) (date, bool) {
	if len(text) > maxDateBytes {
		return date{}, false
	}
	for _, layout := range [...]string{time.RFC3339, "20060102T150405Z0700"} {
		if t, err := time.Parse(layout, text); err == nil {
			return dateOf(t, time.UTC), true
		}
	}
	for _, layout := range [...]string{time.DateTime, "20060102", "20060102150405", "20060102T150405"} {
		if t, err := time.Parse(layout, text); err == nil {
			return dateOf(t, nil), true
		}
	}
	if t, ok := rows.UnixTime(text); ok {
		return dateOf(t, time.UTC), true
	}
	if serialPattern.MatchString(text) {
		days, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		return dateOf(serialEpoch.Add(time.Duration(days*float64(24*time.Hour))).Round(time.Second), nil), err == nil
	}

	var d date
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if match := clockPattern.FindStringSubmatch(text); match != nil {
		if !d.setClock(match[1:6]) || !d.setZone(match[6:]) {
			return d, false
		}
		text = strings.Replace(text, match[0], " ", 1)
	}
	ok := d.setDay(text)
	return d, ok
}

// setClock takes hour, minute, second, fraction, and "a" or "p".
func (d *date) setClock(parts []string) bool {
	hour, minute, second, fraction, half := number(parts[0]), number(parts[1]), number(parts[2]), parts[3], parts[4]
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return false
	}
	switch half {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	d.clock = time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(number((fraction + "000000000")[:9]))
	return true
}

// setZone takes a name for UTC, a sign, hours and minutes.
func (d *date) setZone(parts []string) bool {
	utc, sign, hours, minutes := parts[0], parts[1], number(parts[2]), number(parts[3])
	offset := hours*3600 + minutes*60
	if sign == "-" {
		offset = -offset
	}
	if utc != "" || sign != "" {
		d.zone = time.FixedZone("", offset)
	}
	return hours <= 14 && minutes <= 59
}

func (d *date) setDay(text string) bool {
	numbers, month, ok := dateWords(text)
	var year, day string
	switch {
	case !ok:
		return false
	case month != 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		year, d.month, day = numbers[0], month, numbers[1]
	case month != 0 && len(numbers) == 2:
		year, d.month, day = numbers[1], month, numbers[0]
	case month != 0 || len(numbers) != 3:
		return false
	case len(numbers[0]) == 4:
		year, d.month, day = numbers[0], number(numbers[1]), numbers[2]
	case len(numbers[2]) == 2 && strings.Contains(text, "-"):
		return false // In 24-03-01, the year may as well come first.
	case number(numbers[1]) > 12:
		year, d.month, day, d.order = numbers[2], number(numbers[0]), numbers[1], monthFirst
	case number(numbers[0]) > 12:
		year, d.month, day, d.order = numbers[2], number(numbers[1]), numbers[0], dayFirst
	default:
		year, d.month, day = numbers[2], number(numbers[1]), numbers[0]
		d.swappable = d.month != number(day)
	}
	d.year, d.day = number(year), number(day)
	if len(year) == 2 {
		d.year = 1970 + (d.year+30)%100
	}
	// time.Date carries 30 February over into March.
	_, realMonth, realDay := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC).Date()
	return (len(year) == 2 || len(year) == 4) && int(realMonth) == d.month && realDay == d.day
}

// dateWords gives the numbers in a date and its month, if that is named. It fails on an unknown word.
func dateWords(text string) (numbers []string, month int, ok bool) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("/.,-年月日", r) }) {
		suffix := strings.TrimLeftFunc(word, isDigit)
		digits := strings.TrimSuffix(word, suffix)
		switch {
		case digits != "" && len(digits) <= 4 && (suffix == "" || fillers[suffix]):
			numbers = append(numbers, digits)
		case months[word] != 0 && month == 0:
			month = months[word]
		case !fillers[word]:
			return nil, 0, false
		}
	}
	return numbers, month, true
}

// months and fillers are the words of an English date.
var months, fillers = func() (map[string]int, map[string]bool) {
	months := map[string]int{"sept": 9}
	for month := time.January; month <= time.December; month++ {
		name := strings.ToLower(month.String())
		months[name], months[name[:3]] = int(month), int(month)
	}
	fillers := map[string]bool{"st": true, "nd": true, "rd": true, "th": true, "of": true, "at": true}
	for day := time.Sunday; day <= time.Saturday; day++ {
		name := strings.ToLower(day.String())
		fillers[name], fillers[name[:3]] = true, true
	}
	return months, fillers
}()

// number reads a few digits; none are zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
