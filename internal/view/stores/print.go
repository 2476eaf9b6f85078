package stores

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

// Table gives a line for each store, and then the evidence for each pause and refused key.
func Table(list []Store) string {
	if len(list) == 0 {
		return "No stores yet. One appears with its first watched page or pushed reading.\n"
	}
	rows := [][]string{{"STORE", "HEALTH", "WATCHED", "OVERDUE", "LAST CHECK", "BUDGET USED", "BACK-OFF", "ROBOTS.TXT"}}
	var pauses strings.Builder
	for _, s := range list {
		statuses := make([]string, len(s.Robots))
		for i, file := range s.Robots {
			statuses[i] = string(file.Status)
		}
		rows = append(rows, []string{
			s.Name, string(s.Health), fmt.Sprint(s.WatchedItems), fmt.Sprint(s.OverdueChecks), moment(s.CheckedAt),
			s.Budget.use(), s.Backoff.words(), cmp.Or(strings.Join(statuses, ", "), "-"),
		})
		pauses.WriteString(s.evidence() + s.problems())
	}
	return columns(rows) + pauses.String()
}

// Details gives all that is known of a store.
func (s Store) Details() string {
	rows := [][]string{
		{"Store", s.Name},
		{"Health", string(s.Health)},
		{"Last check", moment(s.CheckedAt)},
		{"Items", fmt.Sprintf("%d watched, %d ever priced", s.WatchedItems, s.PricedItems)},
		{"Checks", fmt.Sprintf("%d overdue, %d running", s.OverdueChecks, s.RunningChecks)},
		{"Budget used", fmt.Sprintf("%s in the last minute; %d requests in the last hour", s.Budget.use(), s.Budget.RequestsLastHour)},
		{"Back-off", s.Backoff.words()},
	}
	if delay := s.Budget.CrawlDelaySeconds; delay > 0 {
		rows = append(rows, []string{"Crawl-delay", fmt.Sprintf("%g s", delay)})
	}
	for _, file := range s.Robots {
		text := fmt.Sprintf("%s at %s, fetched %s", file.Status, file.Origin, moment(file.FetchedAt))
		if file.Cause != nil {
			text += ": " + *file.Cause
		}
		rows = append(rows, []string{"robots.txt", text})
	}
	if s.Provider != nil {
		rows = append(rows, []string{"Spent today", fmt.Sprintf("%g, by all providers", s.Provider.SpentToday)})
	}
	return columns(rows) + s.evidence() + s.problems()
}

func (s Store) evidence() string {
	pause := s.Pause
	if pause == nil {
		return ""
	}
	heading := plain(fmt.Sprintf("%s is paused since %s (%s). %s", s.Name, moment(&pause.Since), pause.Reason, pause.Detail))
	rows := make([][]string, len(pause.Suspects))
	for i, suspect := range pause.Suspects {
		rows[i] = []string{
			"", *cmp.Or(suspect.URL, suspect.SKU, &suspect.ItemID),
			"was " + price(suspect.AcceptedPrice, suspect.AcceptedCurrency), "reads " + price(suspect.ReadPrice, suspect.ReadCurrency),
		}
	}
	return "\n" + strings.TrimSpace(heading) + "\n" + columns(rows) + pause.InWords() + "\n"
}

func (b Budget) use() string {
	return fmt.Sprintf("%.0f%% of %.4g/s", 100*float64(b.RequestsLastMinute)/(60*b.RequestsPerSecond), b.RequestsPerSecond)
}

func (b Backoff) words() string {
	switch {
	case b.Until != nil:
		return fmt.Sprintf("strike %d, until %s", b.Strikes, moment(b.Until))
	case b.Strikes > 0:
		return fmt.Sprint("strike ", b.Strikes)
	default:
		return "-"
	}
}

func price(amount *json.Number, currency *string) string {
	if amount == nil || currency == nil {
		return "no price"
	}
	return amount.String() + " " + *currency
}

func moment(at *time.Time) string {
	if at == nil {
		return "never"
	}
	return at.Format(time.RFC3339)
}

func columns(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = plain(cell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // A strings.Builder takes every write.
	return text.String()
}

// plain keeps a shop's text from steering the terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}
