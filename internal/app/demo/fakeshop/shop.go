// Package fakeshop is a simulated web shop, for the demo and for tests.
package fakeshop

import (
	"bytes"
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

var page = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{{.Title}}</title>
<script type="application/ld+json">{"@context": "https://schema.org", "@type": "Product", "name": {{.Title}}, "sku": {{.SKU}}
{{- if .Price}}, "offers": {"@type": "Offer", "price": {{.Price}}, "priceCurrency": {{.Currency}},
{{- if .Seller}} "seller": {"@type": "Organization", "name": {{.Seller}}},{{end}}
"priceSpecification": [
{{- if .ListPrice}}{"@type": "UnitPriceSpecification", "priceType": "https://schema.org/StrikethroughPrice",
"price": {{.ListPrice}}, "priceCurrency": {{.Currency}}}{{if .MemberPrice}},{{end}}{{end}}
{{- if .MemberPrice}}{"@type": "UnitPriceSpecification", "validForMemberTier": {"@type": "MemberProgramTier", "name": "Club"},
"price": {{.MemberPrice}}, "priceCurrency": {{.Currency}}}{{end}}],
"availability": {{if .SoldOut}}"https://schema.org/OutOfStock"{{else}}"https://schema.org/InStock"{{end}}}{{end}}}</script></head>
<body><main><h1>{{.Title}}</h1>
{{if .Price}}<p class="price">{{if .ListPrice}}<s>{{.ListPrice}} {{.Currency}}</s> {{end}}{{.Price}} {{.Currency}}</p>{{end}}
{{if .SoldOut}}<p>Sold out</p>{{else}}<button>Add to cart</button>{{end}}</main></body></html>
`))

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
