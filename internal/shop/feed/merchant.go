package feed

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/schemas"
)

// headBytes is how much of a file is looked at to tell its format and find its header.
const headBytes = 64 << 10

// readMerchant streams a Google Merchant feed: RSS, Atom or a table, gzipped or not.
func readMerchant(body io.Reader, visit func(Entry)) error {
	packed := bufio.NewReader(body)
	body = packed
	if magic, _ := packed.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if body, err = gzip.NewReader(packed); err != nil {
			return fmt.Errorf("unpacking the feed: %w", err)
		}
	}
	meter := &meter{source: transform.NewReader(body, textunicode.BOMOverride(transform.Nop))}
	text := bufio.NewReaderSize(meter, headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("reading the feed: %w", err)
	}
	emit := func(product *attributes) {
		meter.nextEntry()
		visit(product.entry())
	}
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		return readXML(text, emit)
	}
	return readTable(text, string(head), emit)
}

// attributes are one product's, as written.
type attributes struct {
	id, title, link, image, gtin, price, sale, window, availability string
}

// field gives the place of a named attribute, or nil for one that is not read.
func (a *attributes) field(name string) *string {
	switch name {
	case "id":
		return &a.id
	case "title":
		return &a.title
	case "link":
		return &a.link
	case "image_link":
		return &a.image
	case "gtin":
		return &a.gtin
	case "price":
		return &a.price
	case "sale_price":
		return &a.sale
	case "sale_price_effective_date":
		return &a.window
	case "availability":
		return &a.availability
	}
	return nil
}

var underscores = strings.NewReplacer(" ", "_", "-", "_")

func snakeCase(text string) string {
	return underscores.Replace(strings.ToLower(strings.TrimSpace(text)))
}

var availabilities = map[string]schemas.Stock{
	"in_stock":             schemas.Stock_STOCK_IN,
	"limited_availability": schemas.Stock_STOCK_IN,
	"preorder":             schemas.Stock_STOCK_IN,
	"backorder":            schemas.Stock_STOCK_IN,
	"out_of_stock":         schemas.Stock_STOCK_OUT,
}

func (a *attributes) entry() Entry {
	return Entry{
		Link: a.link, SKU: a.id, Title: a.title, GTIN: a.gtin, ImageURL: a.image,
		Terms: a.terms(), Stock: availabilities[snakeCase(a.availability)],
	}
}

func (a *attributes) terms() Terms {
	price, currency := parsePrice(a.price)
	if a.sale == "" {
		return Terms{Price: price, Currency: currency}
	}
	sale, saleCurrency := parsePrice(a.sale)
	switch {
	case sale == "" || cmp.Or(saleCurrency, currency) != currency:
		return Terms{}
	case strings.Trim(sale, "0.") == "": // Some exports write zero for no sale.
		return Terms{Price: price, Currency: currency}
	}
	return Terms{Price: price, Currency: currency, Sale: sale, Window: a.window}
}

// parsePrice gives no decimal for an unclear amount.
func parsePrice(text string) (decimal, currency string) {
	found, ok := amount.Parse(text, "")
	if !ok || strings.Contains(text, "-") {
		return "", ""
	}
	if found.Mark != "" {
		currency = amount.Place{}.Resolve(found.Mark)
		found, _ = amount.Parse(text, currency)
	}
	// The format has a decimal point, where people may mean thousands by "1.299".
	number := strings.TrimFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	if amount.IsPlain(number) && amount.MayBeGrouped(number) && !strings.Contains(found.Decimal, ".") {
		return "", ""
	}
	return found.Decimal, currency
}
