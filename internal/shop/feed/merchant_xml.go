package feed

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

const (
	googleSpace = "http://base.google.com/ns/1.0"
	atomSpace   = "http://www.w3.org/2005/Atom"
	rss1Space   = "http://purl.org/rss/1.0/"
)

var errNoProducts = errors.New("the feed has no RSS items or Atom entries: check its address")

func readXML(text io.Reader, emit func(*attributes)) error {
	decoder := xml.NewDecoder(text)
	decoder.Strict = false // Shops leave ampersands bare.
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.EqualFold(label, "utf-16") {
			return input, nil // Its byte order mark has had it decoded.
		}
		return charset.NewReaderLabel(label, input)
	}
	walk := xmlWalk{emit: emit}
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && walk.products == 0:
			return errNoProducts
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("reading the feed as RSS or Atom: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if walk.depth++; walk.depth > maxDepth {
				return errTooDeep
			}
			walk.open(token)
		case xml.CharData:
			if walk.field != nil {
				walk.text = append(walk.text, token...)
			}
		case xml.EndElement:
			walk.close()
			walk.depth--
		}
	}
}

// xmlWalk reads only a product's own children, since shipping and instalments nest prices of theirs.
type xmlWalk struct {
	emit     func(*attributes)
	products int
	depth    int

	product      attributes
	productDepth int // Zero between products.
	field        *string
	text         []byte
}

func (w *xmlWalk) open(element xml.StartElement) {
	name := element.Name
	switch {
	case w.productDepth == 0 && (name.Local == "item" || name.Local == "entry"):
		w.product, w.productDepth = attributes{}, w.depth
	case w.productDepth == 0 || w.depth != w.productDepth+1:
	case name.Space == googleSpace:
		w.field, w.text = w.product.field(name.Local), w.text[:0]
	case name.Space == "" || name.Space == atomSpace || name.Space == rss1Space:
		// Google's own element wins over the container's of the same name.
		if field := w.product.field(name.Local); field != nil && *field == "" {
			w.field, w.text = field, append(w.text[:0], pageLink(element)...)
		}
	}
}

func (w *xmlWalk) close() {
	switch {
	case w.depth == w.productDepth:
		w.emit(&w.product)
		w.products++
		w.productDepth = 0
	case w.depth == w.productDepth+1 && w.field != nil:
		*w.field, w.field = strings.TrimSpace(string(w.text)), nil
	}
}

// pageLink gives the address of an Atom link to the entry's page.
func pageLink(element xml.StartElement) (href string) {
	for _, attribute := range element.Attr {
		switch {
		case attribute.Name.Local == "rel" && attribute.Value != "alternate":
			return ""
		case attribute.Name.Local == "href":
			href = attribute.Value
		}
	}
	return href
}
