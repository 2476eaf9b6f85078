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

// instantRefresh matches a refresh with a delay of 0 or 1 s, and captures its address, if any.
// A page with a longer delay is meant to be read.
var instantRefresh = regexp.MustCompile(`(?is)^\s*0*[01](?:\.\d*)?(?:[\s;,]+(?:url\s*=\s*)?(.*))?$`)

// refreshTarget returns the address that a page sends its reader to at once, or nil.
func (c *redirectChain) refreshTarget(page *Download) *url.URL {
	match := instantRefresh.FindStringSubmatch(refreshOf(page))
	if match == nil {
		return nil
	}
	target, err := redirectTarget(c.address, unquote(strings.TrimSpace(match[1])))
	if err != nil || target.Scheme != "http" && target.Scheme != "https" {
		return nil // A page may try to open an app, and stays if it cannot.
	}
	isSameOrigin := target.Scheme == c.address.Scheme && target.Host == c.address.Host
	if !isSameOrigin || target.RequestURI() != c.address.RequestURI() {
		return target
	}
	// The same address can answer differently only to a cookie that it has just set.
	if c.hasReloaded || page.Header.Get("Set-Cookie") == "" {
		return nil
	}
	c.hasReloaded = true
	return target
}

// refreshOf returns a page's Refresh header, or the content of its meta tag.
func refreshOf(page *Download) string {
	media, _, _ := mime.ParseMediaType(page.Header.Get("Content-Type"))
	if page.Status != http.StatusOK || strings.HasSuffix(media, "json") {
		return ""
	}
	if header := page.Header.Get("Refresh"); header != "" {
		return header
	}
	start, err := page.Spooled.Head(maxRefreshOffset)
	if err != nil || !bytes.Contains(bytes.ToLower(start), []byte("refresh")) {
		return "" // Whoever reads the page meets the same error.
	}
	return metaRefresh(start)
}

// metaRefresh returns the content of a page's refresh tag. It skips a tag inside noscript, which the
// tokenizer takes for text: such a tag only leads to a page that asks for JavaScript.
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
