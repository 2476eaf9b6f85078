package fetch

import (
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// maxLabelBytes keeps all of a page's labels, with its link, within what the topic takes.
const maxLabelBytes = 1500

func observe(task schedule.Task, at time.Time, httpStatus int, page extract.Result) *schemas.Observation {
	if len(page.ImageURL) > maxLabelBytes {
		page.ImageURL = "" // Part of an address is of no use.
	}
	return &schemas.Observation{
		Item: &schemas.Item{
			Id:       task.ItemID,
			Store:    task.Store,
			Url:      task.URL,
			Selector: task.Selector,
			Sku:      page.SKU,
			Title:    page.Title,
			Gtin:     page.GTIN,
			ImageUrl: clip(page.ImageURL),
		},
		ObservedAtMs: at.UnixMilli(),
		Status:       page.Status,
		Offer:        page.Offer,
		Source:       schemas.Source_SOURCE_PAGE,
		HttpStatus:   int32(httpStatus),
		Cause:        clip(page.Cause),
		SoldOut:      reading.IsSoldOut(page),
	}
}

// publishable rids a result of what the topic would refuse, so that its price is not lost with it.
func publishable(page extract.Result) extract.Result {
	page.Title, page.SKU, page.GTIN = clip(page.Title), clip(page.SKU), clip(page.GTIN)
	page.About.Landing = strings.ToValidUTF8(page.About.Landing[:min(len(page.About.Landing), link.MaxLength)], "")
	if page.Status != schemas.Status_STATUS_PRICED {
		page.Offer = nil
		return page
	}
	if err := page.Offer.GetPrice().Validate(); err != nil {
		return unreadable("the page's price is unusable: " + err.Error())
	}
	if page.Offer.GetListPrice().Validate() != nil {
		page.Offer.ListPrice = nil
	}
	if page.Offer.GetCouponPrice().Validate() != nil {
		page.Offer.CouponPrice = nil
	}
	page.Offer.Seller = clip(page.Offer.GetSeller())
	return page
}

func unreadable(cause string) extract.Result {
	return extract.Result{Status: schemas.Status_STATUS_ERROR, Cause: cause}
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxLabelBytes)], "")
}
