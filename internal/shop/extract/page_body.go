package extract

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/html/charset"
)

var byteOrderMark = []byte("\ufeff")

// checkIsPage says why a body cannot be read as a web page, or returns nil.
func checkIsPage(body []byte) error {
	switch {
	case len(bytes.TrimSpace(body)) == 0:
		return errors.New("the page is empty")
	case len(body) > MaxBody:
		return fmt.Errorf("the page is larger than %d MiB", MaxBody>>20)
	}
	if format := otherFormat(body); format != "" {
		return fmt.Errorf("the content is %s, not a web page: use the link of the product's page", format)
	}
	return nil
}

// otherFormat names the format of a body that is neither HTML nor other text. It goes by the bytes, since servers
// send wrong content types.
func otherFormat(body []byte) string {
	start := bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	startsWith := func(prefix string) bool { return bytes.HasPrefix(start, []byte(prefix)) }
	switch {
	case startsWith("<"):
		return "" // One stray control character would make the page pass for binary data.
	case startsWith(`{"`), startsWith("[{"), startsWith("{\n"):
		return "JSON"
	}
	format := mimetype.Detect(body)
	for family := format; family != nil; family = family.Parent() {
		if family.Is("text/plain") {
			return ""
		}
	}
	return format.String()
}

// decode returns a page's text as UTF-8. Unless it is that already, the encoding comes from a byte order mark,
// the content type or the first 1024 bytes of the page, in that order.
func decode(page Page) ([]byte, error) {
	// NewReader takes undeclared UTF-8 for Windows-1252, which garbles amounts and currencies into wrong prices.
	isASCII := utf8.RuneCount(page.Body) == len(page.Body)
	if !isASCII && utf8.Valid(page.Body) {
		return bytes.TrimPrefix(page.Body, byteOrderMark), nil
	}
	decoded, err := charset.NewReader(bytes.NewReader(page.Body), page.ContentType)
	if err != nil {
		return nil, err
	}
	text := bytes.NewBuffer(make([]byte, 0, len(page.Body)+bytes.MinRead))
	_, err = io.Copy(text, decoded)
	return bytes.TrimPrefix(text.Bytes(), byteOrderMark), err
}
