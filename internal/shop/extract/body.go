package extract

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// maxCharsetOffset is how far into a page its encoding may be declared. Browsers, too, look past the standard's 1024 bytes.
const maxCharsetOffset = 64 << 10

var (
	metaCharset   = regexp.MustCompile(`(?i)<meta[^>]+charset\s*=\s*["']?([\w-]+)`)
	byteOrderMark = []byte("\ufeff")
)

// decode gives a page's text as UTF-8, or says why the body is not a page.
func decode(page Page) ([]byte, error) {
	switch {
	case len(bytes.TrimSpace(page.Body)) == 0:
		return nil, errors.New("the page is empty")
	case len(page.Body) > MaxBody:
		return nil, fmt.Errorf("the page is larger than %d MiB", MaxBody>>20)
	}
	if kind := foreignKind(page.Body); kind != "" {
		return nil, fmt.Errorf("the content is %s, not a web page: use the link of the product's page", kind)
	}
	encoding, name, certain := charset.DetermineEncoding(page.Body, page.ContentType)
	// Legacy text is hardly ever valid UTF-8, whereas labels are often wrong, as in a page saved by a browser.
	if !strings.HasPrefix(name, "utf-16") && name != "iso-2022-jp" && utf8.Valid(withoutCutRune(page.Body)) {
		return bytes.TrimPrefix(page.Body, byteOrderMark), nil
	}
	if !certain || name == "utf-8" {
		if match := metaCharset.FindSubmatch(page.Body[:min(len(page.Body), maxCharsetOffset)]); match != nil {
			if declared, label := charset.Lookup(string(match[1])); declared != nil && !strings.HasPrefix(label, "utf-16") {
				encoding = declared
			}
		}
	}
	return encoding.NewDecoder().Bytes(page.Body)
}

// withoutCutRune drops the last character, which a truncated page may have only part of.
func withoutCutRune(body []byte) []byte {
	end := len(body) - 1
	for end > max(len(body)-utf8.UTFMax, 0) && !utf8.RuneStart(body[end]) {
		end--
	}
	return body[:end]
}

// foreignKind names content that is not HTML. It goes by the bytes, since servers mislabel pages too.
func foreignKind(body []byte) string {
	start := bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	if bytes.HasPrefix(start, []byte(`{"`)) || bytes.HasPrefix(start, []byte("[{")) || bytes.HasPrefix(start, []byte("{\n")) {
		return "JSON"
	}
	kind, _, _ := mime.ParseMediaType(http.DetectContentType(body))
	// One stray control character makes text pass for binary data.
	if strings.HasPrefix(kind, "text/") || kind == "application/octet-stream" && bytes.HasPrefix(start, []byte("<")) {
		return ""
	}
	return kind
}
