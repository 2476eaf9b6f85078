package feed

import (
	"io"
	"net/url"
	"strconv"
)

type image struct {
	Src string `json:"src"`
}

func firstImage(images []image) string {
	if len(images) == 0 {
		return ""
	}
	return images[0].Src
}

type shopifyProduct struct {
	Title    string  `json:"title"`
	Handle   string  `json:"handle"`
	Images   []image `json:"images"`
	Variants []struct {
		ID        uint64 `json:"id"`
		SKU       string `json:"sku"`
		Price     string `json:"price"`
		CompareAt string `json:"compare_at_price"`
		Available *bool  `json:"available"`
	} `json:"variants"`
}

// readShopify streams a page of products.json and counts its products. Each variant is
// visited under its own link and under its product's.
func readShopify(body io.Reader, shop, currency string, visit func(Entry)) (int, error) {
	return readList(body, "products", func(product shopifyProduct) {
		page := shop + "/products/" + url.PathEscape(product.Handle)
		for _, variant := range product.Variants {
			entry := Entry{
				Link: page, SKU: variant.SKU, Title: product.Title, ImageURL: firstImage(product.Images),
				Terms: Terms{Currency: currency, Price: variant.Price, Former: variant.CompareAt},
				Stock: stockOf(variant.Available),
			}
			visit(entry)
			entry.Link += "?variant=" + strconv.FormatUint(variant.ID, 10)
			visit(entry)
		}
	})
}
