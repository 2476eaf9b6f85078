package reading

import (
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/schemas"
)

func TestWhichReadingsAreOneProduct(t *testing.T) {
	// Each pair is read at a lower price, once at the same address and once after a redirect.
	for _, c := range []struct {
		before, now    string
		inPlace, moved schemas.Status
	}{
		{"Phone 14 128GB", "Phone 15 128GB", gone, gone},
		{"Phone 14 256GB", "Phone 14 128GB", gone, gone},
		{"Phone 14 Pro", "Phone 14", gone, gone},
		{"Galaxy S24+", "Galaxy S24", gone, gone},
		{"Buds Pro", "Buds Pro 2", gone, gone},
		{"Phone 14", "Phone 14 Case", gone, gone},
		{"Headphones WH-1000XM4", "Headphones WH-1000XM5", gone, gone},
		{"Acme Steel Kettle", "Acme Steel Toaster", gone, gone},
		{"Acme Steel Kettle", "Acme", gone, gone},
		{"Acme - Kettle;A", "Acme - Toaster;B", gone, gone},
		{"Kettle;A", "Kettle Lid;B", gone, gone},
		{"Kettle;N/A;0000000000000", "Toaster;N/A;0000000000000", gone, gone},
		{"Reader;A;4006381333931", "Reader;B;5901234123457", gone, gone},
		{"Phone 14;A;4006381333931", "Phone 15;A;5901234123457", gone, gone},
		{"電気ケトル", "掃除機", gone, gone},

		{"Kettle;A;036000291452", "Wasserkocher;B;0036000291452", priced, priced},
		{"Kettle;K-1", "Wasserkocher;k1", priced, priced},
		{"Kettle;A;4006381333931", "Kettle;A;5901234123457", priced, priced},
		{"Acme Kettle;1001", "Acme Kettle;X-77", priced, priced},
		{"Acme Kettle;1001", "Kettle, Acme | Home Goods;X-77", priced, priced},
		{"Acme Kettle;1001", "Acme Kettle", priced, priced},
		{"Phone 14 128GB", "NEW! Phone 14 (128 GB) - 30% off, only 3 left", priced, priced},
		{"Kettle 1.7L - $49.99", "Kettle 1,7 l - $39.99", priced, priced},
		{"Phone 14 999,00 €", "Phone 14 699,00 €", priced, priced},
		{"Kettle", "Acme Kettle, stainless steel, 2 l", priced, priced},
		{"Acme Espresso Machine", "Acme Espresso Machine Milk Frother", priced, gone},
		{"Café Crème™", "CAFE CREME", priced, priced},
		{"電気ケトル", "【セール】電気ケトル", priced, priced},
		{"", "", priced, priced},
		{"Acme Brushed Steel Electric Kettle", "Acme Brushed Steel Cordless Kettle", gone, gone},
		{"Acme Stick Vacuum Cleaner Absolute", "Acme Stick Vacuum Cleaner Origin", gone, gone},
	} {
		m := memoOf(product(c.before, 999))
		_, inPlace, _ := m.AfterPage(product(c.now, 699), tagged)
		_, redirected, _ := m.AfterPage(moved(product(c.now, 699)), tagged)
		if inPlace.Status != c.inPlace || redirected.Status != c.moved {
			t.Errorf("%q, then %q: %s in place and %s after a redirect", c.before, c.now, inPlace.Status, redirected.Status)
		}
	}
}

func TestAnotherProductLeavesNoTraceAndTheFirstCanReturn(t *testing.T) {
	own, other := product("Phone 14;P14", 999), moved(product("Phone 15;P15;5901234123457", 699))
	m, report, finding := memoOf(own, other).AfterPage(other, tagged)
	if report.Title+report.SKU+report.GTIN+report.ImageURL != "" || report.Offer != nil || finding != polling.Failed || m.ETag != "" {
		t.Errorf("reported %+v, found %d and kept %+v", report, finding, m)
	}
	if report.Status != gone || !strings.Contains(report.Cause, elsewhere) {
		t.Errorf("reported %s: %s", report.Status, report.Cause)
	}
	if _, report, finding = m.AfterPage(own, tagged); report.Status != priced || finding != polling.Same {
		t.Errorf("on its return, reported %+v and found %d", report, finding)
	}
}

func TestWeakSignsOfTheSameProduct(t *testing.T) {
	with := func(page extract.Result, about extract.About) extract.Result {
		page.About = about
		return page
	}
	selected := func(page extract.Result) extract.Result {
		page.Origin = extract.WatchSelector
		return page
	}
	english, german := extract.About{Language: "en"}, extract.About{Language: "de"}
	marked, listing := extract.About{Kind: extract.ProductPage}, extract.About{Kind: extract.ListingPage}
	for name, c := range map[string]struct {
		before, now extract.Result
		want        schemas.Status
	}{
		"a translation":                 {with(product("Kettle", 50), english), with(product("Wasserkocher", 40), german), priced},
		"a new name, same price":        {product("Electric Kettle", 50), product("Cordless Kettle", 50), priced},
		"moved and retitled":            {product("Kettle", 50), moved(product("Acme Kettle, steel", 50)), priced},
		"no word in common, same price": {product("Acme Kettle", 50), product("Other Toaster", 50), gone},
		"a colour, same price":          {product("Shirt Sage;1;4006381333931", 50), product("Shirt Oat;2;5901234123457", 50), priced},
		"a successor, same price":       {product("Phone 14", 50), product("Phone 15", 50), gone},
		"a banner for a heading": {
			product("Kettle", 50), with(product("Winter event", 40), extract.About{Names: []string{"Kettle | Acme"}}), priced,
		},
		"a category":                {product("Kettle", 50), moved(with(product("Kettle", 40), listing)), gone},
		"a category with only it":   {product("Kettle;K", 50), moved(with(product("Kettles;K", 40), listing)), priced},
		"a category from the start": {extract.Result{}, moved(with(product("Kettles", 40), listing)), gone},
		"maintenance":               {product("Kettle", 50), extract.Result{Status: noPrice, Title: "Back soon"}, noPrice},
		"a selector in a list":      {selected(product("12 kettles", 50)), selected(product("11 kettles", 40)), priced},
		"a selector, redirected":    {selected(product("Kettle", 50)), moved(selected(product("Toaster", 40))), gone},
		"a selector on a product": {
			selected(with(product("Kettle", 50), marked)), selected(with(product("Toaster", 40), marked)), gone,
		},
	} {
		_, report, _ := memoOf(c.before).AfterPage(c.now, tagged)
		if report.Status != c.want || report.Status != priced && report.Title != "" {
			t.Errorf("%s: reported %+v", name, report)
		}
	}
}

func TestAnItemStaysWithItsVariantWhenTheDefaultChanges(t *testing.T) {
	m := memoOf(product("Perfume;100ML", 90))
	page := product("Perfume;30ML", 40)
	page.About.Variants = []extract.Variant{
		{SKU: "30ML", Price: dollars(40)}, {SKU: "100ML", Price: dollars(90), Stock: schemas.Stock_STOCK_OUT},
	}
	_, report, _ := m.AfterPage(page, tagged)
	if report.Offer.GetPrice().GetMinor() != 9000 || report.Offer.Buyable() || report.SKU != "100ML" {
		t.Errorf("reported %+v", report)
	}

	page.About.Variants[1].Price = dollars(40)
	if _, report, _ = m.AfterPage(page, tagged); report.Offer.GetPrice().GetMinor() != 4000 || !report.Offer.Buyable() {
		t.Errorf("with both at one price, reported %+v", report)
	}
}

func TestFeedsAndPagesDescribeOneProductDifferently(t *testing.T) {
	m, _, _ := Memo{}.AfterFeed(product("Acme Phone 14 128GB black;shopify_1", 999))
	if _, report, _ := m.AfterFeed(product("Acme Phone 15 128GB black;shopify_2", 699)); report.Status != gone {
		t.Errorf("another product's entry was reported as %+v", report)
	}
	if _, report, _ := m.AfterPage(moved(product("Toaster;T", 699)), tagged); report.Status != gone {
		t.Errorf("another product's page was reported as %+v", report)
	}
	m, report, _ := m.AfterPage(product("Smartphone 14;P14", 899), tagged)
	if report.Status != priced {
		t.Errorf("its own page was reported as %+v", report)
	}
	if m, report, _ = m.AfterFeed(product("Acme Phone 14 128GB black;shopify_1", 799)); report.Status != priced || m.ETag != "" {
		t.Errorf("its own entry was reported as %+v, leaving %+v", report, m)
	}
}
