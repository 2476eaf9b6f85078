package polite

import (
	"bytes"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxRefreshOffset is how far into a page a refresh is looked for. A page that only forwards is short.
const maxRefreshOffset = 32 << 10

// instantRefresh has a delay of 0 or 1 s, and then perhaps an address. After a longer one the page is meant to be read.
var instantRefresh = regexp.MustCompile(`(?is)^\s*0*[01](?:\.\d*)?(?:[\s;,]+(?:url\s*=\s*)?(.*))?$`)

// refreshTarget gives the address that a page sends its reader to at once, or nil.
func (c *chain) refreshTarget(page *Download) *url.URL {
	match := instantRefresh.FindStringSubmatch(refreshOf(page))
	if match == nil {
		return nil
	}
	target, err := redirectTarget(c.address, unquote(strings.TrimSpace(match[1])))
	if err != nil || target.Scheme != "http" && target.Scheme != "https" {
		return nil // A page may try to open an app, and stays if it cannot.
	}
	if target.Scheme != c.address.Scheme || target.Host != c.address.Host || target.RequestURI() != c.address.RequestURI() {
		return target
	}
	// The same address can answer differently only to a cookie that it has just set.
	if c.hasReloaded || page.Header.Get("Set-Cookie") == "" {
		return nil
	}
	c.hasReloaded = true
	return target
}

// refreshOf gives a page's Refresh header, or the content of its meta tag.
func refreshOf(page *Download) string {
	media, _, _ := mime.ParseMediaType(page.Header.Get("Content-Type"))
	if page.Status != http.StatusOK || strings.HasSuffix(media, "json") {
		return ""
	}
	if header := page.Header.Get("Refresh"); header != "" {
		return header
	}
	start, err := page.Spooled.Start(maxRefreshOffset)
	if err != nil || !bytes.Contains(bytes.ToLower(start), []byte("refresh")) {
		return "" // Whoever reads the page meets the same error.
	}
	return metaRefresh(start)
}

// metaRefresh passes over a tag in noscript, which the tokenizer takes for text. That one leads to a plea for JavaScript.
func metaRefresh(page []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for tokens.Next() != html.ErrorToken {
		tag := tokens.Token()
		if tag.DataAtom == atom.Meta && strings.EqualFold(attribute(tag, "http-equiv"), "refresh") {
			return attribute(tag, "content")
		}
	}
	return ""
}

func attribute(tag html.Token, name string) string {
	for _, found := range tag.Attr {
		if found.Key == name {
			return found.Val
		}
	}
	return ""
}

func unquote(address string) string {
	if address == "" || address[0] != '\'' && address[0] != '"' {
		return address
	}
	inside, _, _ := strings.Cut(address[1:], address[:1])
	return inside
}
