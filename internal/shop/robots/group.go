package robots

import (
	"bytes"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const maxCrawlDelay = 24 * time.Hour

// group is every record for one user agent, merged.
type group struct {
	named      bool // The file has a group for this agent, if only an empty one.
	open       bool // The lines being read belong to it.
	rules      []rule
	crawlDelay time.Duration
}

var productToken = regexp.MustCompile(`^[\w*-]*`)

// findGroup returns the group that names a token, or else the one for "*".
func findGroup(file []byte, token string) group {
	var own, everyone group
	listingAgents := false // Consecutive User-agent lines share the rules that follow them.
	for key, value := range records(file) {
		switch key {
		case "user-agent":
			if !listingAgents {
				own.open, everyone.open = false, false
				listingAgents = true
			}
			if agent := productToken.FindString(value); strings.EqualFold(agent, token) {
				own.named, own.open = true, true
			} else if agent == "*" {
				everyone.open = true
			}
		case allow, disallow:
			listingAgents = false
		}
		own.add(key, value)
		everyone.add(key, value)
	}
	if own.named {
		return own
	}
	return everyone
}

func (g *group) add(key, value string) {
	if !g.open {
		return
	}
	switch key {
	case allow, disallow:
		if strings.HasPrefix(value, "/") || strings.HasPrefix(value, "*") {
			g.rules = append(g.rules, newRule(key, value))
		}
	case "crawl-delay":
		if seconds, err := strconv.ParseFloat(strings.TrimSuffix(value, "s"), 64); err == nil && seconds > 0 {
			seconds = min(seconds, maxCrawlDelay.Seconds())
			g.crawlDelay = max(g.crawlDelay, time.Duration(seconds*float64(time.Second)))
		}
	}
}

// records yields the lower-case key and the value of each line that has them.
func records(file []byte) iter.Seq2[string, string] {
	if len(file) > MaxSize {
		// Half a rule could allow more than the whole, so cut between lines.
		file = file[:bytes.LastIndexAny(file[:MaxSize+1], "\r\n")+1]
	}
	text := strings.TrimPrefix(string(file), "\ufeff")
	return func(yield func(key, value string) bool) {
		for line := range strings.FieldsFuncSeq(text, func(char rune) bool { return char == '\r' || char == '\n' }) {
			line, _, _ = strings.Cut(line, "#")
			key, value, found := strings.Cut(line, ":")
			if found && !yield(strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)) {
				return
			}
		}
	}
}
