package extract

import "testing"

func TestWhatKindOfPageItIs(t *testing.T) {
	fanData := script(`{"@type":"Product","name":"Desk Fan","offers":{"price":"24","priceCurrency":"EUR"}}`)
	collection := script(`{"@graph":[{"@type":"WebSite"},{"@type":["WebPage","CollectionPage"]}]}`)
	for body, want := range map[string]Kind{
		"<h1>Desk Fan</h1>" + fanData:                                                      ProductPage,
		"<h1>Desk Fan</h1>" + fanData + collection:                                         ProductPage,
		"<h1>Cooling</h1>" + fanData + collection:                                          ListingPage,
		"<h1>Desk Fan</h1>" + script(`{"@type":"ItemList"}`):                               "",
		`<body itemscope itemtype="https://schema.org/SearchResultsPage"><h1>Results</h1>`: ListingPage,
	} {
		if got := Read(Page{URL: fanLink, Body: []byte(body)}).About.Kind; got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestOnlyARedirectToAnotherPageIsALanding(t *testing.T) {
	for url, want := range map[string]string{
		"https://www.shop.example/fan/?utm_source=x": "",
		"https://shop.example/heater":                "https://shop.example/heater",
	} {
		if got := Read(Page{Requested: "http://shop.example/fan", URL: url, Status: 304}).About.Landing; got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}
