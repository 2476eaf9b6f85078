// Package extract reads the price of a product from its page.
package extract

import (
	"fmt"
	"net/http"

	"github.com/pricetide/pricetide/schemas"
)

// Page is a store's answer to one request, or a saved file.
type Page struct {
	// URL picks the variant and helps to name the currency. It may be empty.
	URL string
	// Status is the HTTP status. Zero stands for 200.
	Status      int
	ContentType string
	Body        []byte
}

// Result is what a page says about its product.
type Result struct {
	Status schemas.Status
	// Offer is set only when the status is priced.
	Offer *schemas.Offer
	// Stock may be known even without a price.
	Stock schemas.Stock

	Title, SKU, GTIN, ImageURL string

	// Cause says, in words for people, why there is no price.
	Cause string
}

// Read finds the price on a page. Whatever the page holds, the answer is a status.
func Read(page Page) Result {
	if status, decided := statusOf(page.Status); decided {
		return Result{Status: status, Cause: fmt.Sprintf("the store answered %d", page.Status)}
	}
	return Result{Status: schemas.Status_STATUS_NO_PRICE, Cause: "no price was found"}
}

func statusOf(code int) (status schemas.Status, decided bool) {
	switch code {
	case 0, http.StatusOK, http.StatusNonAuthoritativeInfo:
		return 0, false
	case http.StatusNotModified:
		return schemas.Status_STATUS_UNCHANGED, true
	case http.StatusNotFound, http.StatusGone:
		return schemas.Status_STATUS_GONE, true
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return schemas.Status_STATUS_BLOCKED, true
	}
	return schemas.Status_STATUS_ERROR, true
}
