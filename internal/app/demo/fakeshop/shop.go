// Package fakeshop is the demo's simulated web shop, which tests use too.
package fakeshop

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Product is what a page shows. Amounts are decimals; without a Price, the page has no offer.
type Product struct {
	Title, SKU       string
	Price, ListPrice string
	MemberPrice      string
	Currency         string
	Seller           string
	SoldOut          bool
}

// Shop serves product pages with JSON-LD and ETags, and no robots.txt. The zero value is an empty shop.
type Shop struct {
	mu       sync.Mutex
	products map[string]Product
}

//go:embed product.html.tmpl
var pageSource string

var page = template.Must(template.New("").Parse(pageSource))

// Put shows a product at a path, such as "/p/kettle".
func (s *Shop) Put(path string, product Product) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.products == nil {
		s.products = map[string]Product{}
	}
	s.products[path] = product
}

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	product, found := s.products[r.URL.Path]
	s.mu.Unlock()
	var body bytes.Buffer
	if !found || page.Execute(&body, product) != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, xxhash.Sum64(body.Bytes())))
	http.ServeContent(w, r, "product.html", time.Time{}, bytes.NewReader(body.Bytes()))
}
