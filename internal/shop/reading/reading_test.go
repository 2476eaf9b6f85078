package reading

import (
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/schemas"
)

const (
	priced  = schemas.Status_STATUS_PRICED
	gone    = schemas.Status_STATUS_GONE
	noPrice = schemas.Status_STATUS_NO_PRICE

	elsewhere = "https://shop.example/p/other"
)

var tagged = Validators{ETag: `"v1"`}

func dollars(amount int64) *schemas.Money {
	return &schemas.Money{Minor: amount * 100, Currency: "USD"}
}

// product reads a priced page from "title;sku;gtin".
func product(labels string, price int64) extract.Result {
	parts := strings.Split(labels+";;", ";")
	return extract.Result{
		Status: priced, Offer: &schemas.Offer{Price: dollars(price)},
		Title: parts[0], SKU: parts[1], GTIN: parts[2], ImageURL: "https://shop.example/image.jpg",
	}
}

func moved(page extract.Result) extract.Result {
	page.About.Landing = elsewhere
	return page
}

func soldOut(title string) extract.Result {
	return extract.Result{Status: noPrice, Stock: schemas.Stock_STOCK_OUT, Title: title, Cause: "no price"}
}

// memoOf returns the stored memo after some pages.
func memoOf(pages ...extract.Result) (m Memo) {
	for _, page := range pages {
		m, _, _ = m.AfterPage(page, tagged)
		m = Decode(m.Encode())
	}
	return m
}

func TestFindingsFollowTheOffer(t *testing.T) {
	var m Memo
	for i, step := range []struct {
		page extract.Result
		want polling.Finding
		etag string
	}{
		{product("Kettle", 50), polling.First, tagged.ETag},
		{product("Kettle", 50), polling.Same, tagged.ETag},
		{extract.Result{Status: schemas.Status_STATUS_UNCHANGED}, polling.Same, tagged.ETag},
		{extract.Result{Status: schemas.Status_STATUS_BLOCKED}, polling.Failed, ""},
		{product("Kettle", 40), polling.Changed, tagged.ETag},
	} {
		var finding polling.Finding
		m, _, finding = m.AfterPage(step.page, tagged)
		if finding != step.want || m.ETag != step.etag {
			t.Errorf("step %d found %d and kept %q", i, finding, m.ETag)
		}
	}
}

func TestASoldOutPageKeepsTheLastPrice(t *testing.T) {
	before := memoOf(product("Kettle", 50))
	m, report, finding := before.AfterPage(soldOut("Kettle"), tagged)
	if report.Status != priced || report.Offer.GetPrice().GetMinor() != 5000 || report.Offer.Buyable() || finding != polling.Changed {
		t.Errorf("reported %+v, found %d", report, finding)
	}
	if !before.Offer.Buyable() {
		t.Error("the earlier offer was altered")
	}
	if _, _, finding = m.AfterPage(soldOut("Kettle"), tagged); finding != polling.Same {
		t.Errorf("still sold out, found %d", finding)
	}
	if _, report, finding = m.AfterPage(product("Kettle", 50), tagged); !report.Offer.Buyable() || finding != polling.Changed {
		t.Errorf("back in stock, reported %+v and found %d", report, finding)
	}
}

func TestASoldOutPageWithNoEarlierPriceSaysSo(t *testing.T) {
	m, report, _ := Memo{}.AfterPage(soldOut("Kettle"), tagged)
	if !IsSoldOut(report) || report.Title != "Kettle" || m.ETag != "" {
		t.Errorf("reported %+v, and kept %+v", report, m)
	}
	if _, report, _ = Decode(m.Encode()).AfterPage(moved(product("Toaster", 20)), tagged); report.Status != gone {
		t.Errorf("another product was reported as %+v", report)
	}
}

func TestAnotherProductsSellOutIsNotThisOnes(t *testing.T) {
	_, report, _ := memoOf(product("Kettle", 50)).AfterPage(moved(soldOut("Toaster")), tagged)
	if report.Status != gone || report.Offer != nil {
		t.Errorf("reported %+v", report)
	}
}

func TestA304FromAnotherAddressVouchesForNothing(t *testing.T) {
	m, report, _ := memoOf(product("Kettle", 50)).AfterPage(moved(extract.Result{Status: schemas.Status_STATUS_UNCHANGED}), tagged)
	if report.Status != schemas.Status_STATUS_ERROR || report.Offer != nil || m.ETag != "" {
		t.Errorf("reported %+v, and kept %+v", report, m)
	}
}

func TestAMemoWithoutIdentityOpensAndAsksForTheWholePage(t *testing.T) {
	m := Decode([]byte(`{"offer":{"price":{"minor":5000,"currency":"USD"}},"etag":"\"v1\"","modified":"x","rule":7}`))
	if m.Offer.GetPrice().GetMinor() != 5000 || m.Rule != 7 || m.Validators != (Validators{}) {
		t.Fatalf("decoded %+v", m)
	}
	if m, _, finding := m.AfterPage(product("Kettle", 50), tagged); finding != polling.Same || m.Page.Title != "Kettle" {
		t.Errorf("found %d, and kept %+v", finding, m)
	}
}

func TestAPageThatKeepsItsLabelsCostsNoAllocation(t *testing.T) {
	first, cheaper := product("Kettle;K-1;4006381333931", 50), product("Kettle;K-1;4006381333931", 40)
	out := soldOut("Kettle")
	inStock, outOfStock := memoOf(first), memoOf(first, out)
	allocations := testing.AllocsPerRun(100, func() {
		inStock.AfterPage(first, tagged)
		inStock.AfterPage(cheaper, tagged)
		inStock.AfterPage(extract.Result{Status: schemas.Status_STATUS_UNCHANGED}, tagged)
		outOfStock.AfterPage(out, tagged)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
