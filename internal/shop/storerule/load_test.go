package storerule

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAFolderAddsToTheShippedRules(t *testing.T) {
	set, err := Load(folderOf(t, map[string]string{
		"a.YML":     "\ufeffstores: [https://WWW.Shop.example/]\r\ncurrency: eur\r\n---\r\n---\r\nstores: [amazon.de]\r\nrender: true\r\n",
		"notes.txt": "not: [yaml",
		".swap.yml": "not: [yaml",
	}))
	if err != nil {
		t.Fatal(err)
	}
	if rule := set.ForURL("http://www.shop.example/p"); rule == nil || rule.Currency != "EUR" {
		t.Errorf("the shop's rule is %+v", rule)
	}
	own, shipped := set.For("amazon.de"), set.For("amazon.fr")
	if !own.Render || own.Only || !shipped.Only || own.Fingerprint() == shipped.Fingerprint() {
		t.Errorf("amazon.de has %+v and amazon.fr %+v", own, shipped)
	}
}

func TestFaultsNameFileLineAndFix(t *testing.T) {
	const head = "stores: [shop.example]\n"
	for text, want := range map[string]string{
		head + "prize: .a":                            "line 2: unknown key prize",
		head + "price:\n- {css: .a, attr: b}":         "line 3: unknown key attr",
		head + "price:\n- .a\n- 'p['":                 `line 4: "p[" is not a CSS selector`,
		head + "price: {css: .a, pattern: '('}":       "line 2: error parsing regexp",
		head + "price: {attribute: content}":          "line 2: say where to look",
		head + "price: #price":                        "line 2: price: a value is missing",
		head + "price:\n- #price":                     "line 2: price: a value is missing",
		head + "currency: euro":                       "line 2: currency:",
		head + "locale: not a tag":                    "line 2: locale:",
		head + "only: true":                           "line 2: only:",
		head + "headers: {user-agent: Mozilla}":       "sets user-agent itself",
		head + `headers: {Cookie: "a\r\nHost: b"}`:    "one line",
		head + "feed: {kind: merchant}":               "url must be",
		head + "feed: {kind: rss}":                    "use merchant, shopify or woocommerce",
		head + "---\n" + head:                         "line 3: shop.example has a rule already",
		"price: .a":                                   "names no store",
		"stores: shop.example":                        "line 1: expected a list",
		"- stores: [shop.example]":                    "line 1: expected keys with values",
		head + strings.Repeat("# pad\n", maxFileSize): "larger than 1 MiB",
	} {
		path := filepath.Join(folderOf(t, map[string]string{"rules": text}), "rules")
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}
