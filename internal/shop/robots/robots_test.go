package robots

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/test/corpus"
	"github.com/pricetide/pricetide/internal/test/proptest"
)

const everyone = "User-agent: *\n"

func allows(t rapid.TB, file, token, rawURL string) bool {
	t.Helper()
	rules, err := Parse([]byte(file), token)
	if err != nil {
		t.Fatal(err)
	}
	address, err := url.Parse(rawURL)
	if err != nil {
		t.Fatal(err)
	}
	return rules.Allows(address)
}

func TestAllows(t *testing.T) {
	toLimit := func(tail string) string {
		return everyone + strings.Repeat("\n", MaxSize-len(everyone)-len(tail)) + tail
	}
	for _, test := range []struct{ name, file, allowed, refused string }{
		{"rule before any group", "Disallow: /a\n" + everyone + "Disallow: /b", "/a", "/b"},
		{"loose syntax", "\ufeffUSER-AGENT : *\rDisallow :/b#why\r\n\xff", "/a", "/b"},
		{"own group wins", everyone + "Disallow: /a\nUser-agent: PriceTide/2\nDisallow: /b", "/a", "/b"},
		{"own group is empty", everyone + "Disallow: /\nUser-agent: pricetide", "/a", ""},
		{"whole token only", "User-agent: price\nDisallow: /a\n" + everyone + "Disallow: /b", "/a", "/b"},
		{"delay does not end a group", "User-agent: pricetide\nCrawl-delay: x\nUser-agent: other\nDisallow: /b", "/a", "/b"},
		{"tie goes to allow", everyone + "Disallow: /\nDisallow: /a\nAllow: /a\nDisallow: /*c\nAllow: /cc", "/a /cc", "/b /bc"},
		{"longest wins", everyone + "Allow: /*.html\nDisallow: /private\nDisallow: /p", "/p.html", "/private/a.html"},
		{"anchors", everyone + "Disallow: /cart$\nDisallow: /a$b", "/x/cart /cart/1 /a", "/cart /a$b"},
		{"escapes", everyone + "Disallow: /ü\nDisallow: /%7ea\nDisallow: /x%2Fy\nDisallow: /s%2A", "/x/y /st", "/%c3%bc /~a /x%2fy /s*"},
		{"query escapes", everyone + "Disallow: /a?u=x:/\nDisallow: /*f%5B", "/a?u=x", "/a?u=x%3A%2F /b?f%5B1%5D=2"},
		{"robots.txt itself", everyone + "Disallow: /", "/robots.txt", "/robots.txt.bak"},
		{"last line within the limit", toLimit("Disallow: /b") + "\nDisallow: /a", "/a", "/b"},
		{"line cut by the limit", toLimit("Disallow: /\nAllow: /b") + "argain", "", "/b"},
		{"many wildcards", everyone + "Disallow: /" + strings.Repeat("*a", 500) + "*b$", "/" + strings.Repeat("a", 4000), ""},
	} {
		for want, targets := range map[bool]string{true: test.allowed, false: test.refused} {
			for target := range strings.FieldsSeq(targets) {
				if got := allows(t, test.file, "pricetide", target); got != want {
					t.Errorf("%s: Allows(%.40s) = %t", test.name, target, got)
				}
			}
		}
	}
}

func TestCrawlDelay(t *testing.T) {
	for file, want := range map[string]time.Duration{
		everyone + "Crawl-delay: 0.5":                           500 * time.Millisecond,
		everyone + "Crawl-delay: 10s\nCrawl-delay: 2":           10 * time.Second,
		everyone + "Crawl-delay: 1e99":                          maxCrawlDelay,
		everyone + "Crawl-delay: NaN\nCrawl-delay: -1":          0,
		"User-agent: other\nCrawl-delay: 9\n" + everyone:        0,
		everyone + "Crawl-delay: 9\nAllow: /\nUser-agent: ours": 0,
	} {
		if rules, err := Parse([]byte(file), "ours"); err != nil || rules.CrawlDelay != want {
			t.Errorf("%q: got %+v, %v; want %s", file, rules, err, want)
		}
	}
}

func TestAgreesWithRegularExpressions(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		target := rapid.StringMatching(`/[ab]{0,6}`).Draw(t, "target")
		file, longest, want := everyone, 0, true
		for _, pattern := range rapid.SliceOf(rapid.StringMatching(`/[ab*]{0,4}\$?`)).Draw(t, "patterns") {
			directive := rapid.SampledFrom([]string{allow, disallow}).Draw(t, "directive")
			file += directive + ":" + pattern + "\n"
			matches := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(target)
			if matches && (len(pattern) > longest || len(pattern) == longest && directive == allow) {
				longest, want = len(pattern), directive == allow
			}
		}
		if got := allows(t, file, "pricetide", target); got != want {
			t.Fatalf("Allows(%s) = %t under\n%s", target, got, file)
		}
	})
}

func TestStandardCases(t *testing.T) {
	lines, err := os.ReadFile(filepath.Join(corpus.Dir(t), "robots.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range bytes.Lines(lines) {
		var test struct {
			ID                 int
			Robots, Agent, URL string
			Bytes              []byte `json:"robots_base64"`
			Allowed, Standard  bool
		}
		if err := json.Unmarshal(line, &test); err != nil {
			t.Fatal(err)
		}
		if !test.Standard {
			continue
		}
		if test.Bytes != nil {
			test.Robots = string(test.Bytes)
		}
		checked++
		if got := allows(t, test.Robots, test.Agent, test.URL); got != test.Allowed {
			t.Errorf("case %d: Allows(%s) = %t under\n%s", test.ID, test.URL, got, test.Robots)
		}
	}
	if checked == 0 {
		t.Error("the corpus has no standard case")
	}
	t.Logf("%d standard cases", checked)
}
