package fetch

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// changingPage is a watched link whose answer a test changes between checks.
type changingPage struct {
	t      *testing.T
	answer atomic.Pointer[http.HandlerFunc]
	task   schedule.Task
}

// newChangingPage serves the link at /watched, beside some pages that stay.
func newChangingPage(t *testing.T, others map[string]http.HandlerFunc) *changingPage {
	page := &changingPage{t: t}
	store := newShop(t, func(w http.ResponseWriter, r *http.Request) {
		if other := others[r.URL.Path]; other != nil {
			other(w, r)
			return
		}
		(*page.answer.Load())(w, r)
	})
	page.task = schedule.Task{Store: store, ItemID: 1, URL: "http://" + store + "/watched"}
	return page
}

// expect checks the link, and wants its status, price, stock and title.
func (p *changingPage) expect(answer http.HandlerFunc, want string) *schemas.Observation {
	p.t.Helper()
	p.answer.Store(&answer)
	result := checkByRule(p.t, p.task, "")
	p.task.Memo = result.memo
	seen := result.observations[0]
	got := []string{strings.ToLower(strings.TrimPrefix(seen.GetStatus().String(), "STATUS_"))}
	if offer := seen.GetOffer(); offer != nil {
		got = append(got, offer.GetPrice().Decimal())
	}
	if seen.GetOffer().GetStock() == schemas.Stock_STOCK_OUT || seen.GetSoldOut() {
		got = append(got, "sold out")
	}
	if title := seen.GetItem().GetTitle(); title != "" {
		got = append(got, title)
	}
	if strings.Join(got, ", ") != want {
		p.t.Errorf("observed %v, want %s", seen, want)
	}
	return seen
}

// html answers 304 to any request with a date, since every page was last changed on the same day.
func html(page string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "page.html", time.Unix(1e9, 0), strings.NewReader(page))
	}
}

// uncached never answers 304.
func uncached(page string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }
}

func marked(name, sku, offer string) string {
	return fmt.Sprintf(`<h1>%s</h1><script type="application/ld+json">{"@type":"Product","name":%[1]q,"sku":%q,"offers":%s}</script>`,
		name, sku, offer)
}

func dollars(price int) string { return fmt.Sprintf(`{"price":%d,"priceCurrency":"USD"}`, price) }

func redirectTo(path string) http.HandlerFunc {
	return http.RedirectHandler(path, http.StatusMovedPermanently).ServeHTTP
}

func TestALinkThatComesToShowAnotherProductIsGone(t *testing.T) {
	own, successor := marked("Phone 14 128GB", "P14", dollars(999)), marked("Phone 15 128GB", "P15", dollars(699))
	const category = `<script type="application/ld+json">{"@type":"CollectionPage"}</script>
<h1>Phones</h1><p class="price">$699.00</p><button>Add to cart</button>`
	others := map[string]http.HandlerFunc{"/successor": html(successor), "/phones": html(category), "/": html(successor)}
	for name, test := range map[string]struct {
		answer http.HandlerFunc
		cause  string
	}{
		"redirect":   {redirectTo("/successor"), "another product, at http://STORE/successor"},
		"refresh":    {uncached(`<meta http-equiv="refresh" content="0;url=/successor">`), "http://STORE/successor"},
		"category":   {redirectTo("/phones"), "a list of products, at http://STORE/phones"},
		"front page": {redirectTo("/"), "front page, http://STORE/"},
		"in place":   {uncached(successor), "now shows another product"},
	} {
		t.Run(name, func(t *testing.T) {
			page := newChangingPage(t, others)
			page.expect(html(own), "priced, 999.00, Phone 14 128GB")
			page.expect(html(own), "unchanged, 999.00")
			for range 2 {
				seen := page.expect(test.answer, "gone")
				if want := strings.ReplaceAll(test.cause, "STORE", page.task.Store); !strings.Contains(seen.GetCause(), want) {
					t.Errorf("the cause is %q, want %q in it", seen.GetCause(), want)
				}
			}
			page.expect(html(own), "priced, 999.00, Phone 14 128GB")
		})
	}
}

func TestAProductThatMovesStaysTheSameItem(t *testing.T) {
	page := newChangingPage(t, map[string]http.HandlerFunc{"/new": html(marked("Acme Kettle | SALE", "B-2", dollars(40)))})
	page.expect(html(marked("Acme Kettle", "1", dollars(50))), "priced, 50.00, Acme Kettle")
	page.expect(redirectTo("/new"), "priced, 40.00, Acme Kettle | SALE")
	page.expect(redirectTo("/new"), "unchanged, 40.00")
}

func TestAnotherDefaultVariantIsNoDrop(t *testing.T) {
	opensOn := func(price int) http.HandlerFunc {
		const offers = `[{"sku":"100ML","price":90,"priceCurrency":"USD"},{"sku":"30ML","price":40,"priceCurrency":"USD"}]`
		return uncached(fmt.Sprintf(`%s<p class="price">$%d.00</p><button>Add to cart</button>`, marked("Perfume", "P", offers), price))
	}
	page := newChangingPage(t, nil)
	page.expect(opensOn(90), "priced, 90.00, Perfume")
	page.expect(opensOn(40), "priced, 90.00, Perfume")
}

func TestASoldOutPageThatHidesItsPrice(t *testing.T) {
	soldOut := uncached(marked("Kettle", "K", `{"availability":"https://schema.org/OutOfStock"}`))
	inStock := uncached(marked("Kettle", "K", dollars(50)))
	page := newChangingPage(t, nil)
	page.expect(soldOut, "no_price, sold out, Kettle")
	page.expect(inStock, "priced, 50.00, Kettle")
	page.expect(soldOut, "priced, 50.00, sold out, Kettle")
	page.expect(inStock, "priced, 50.00, Kettle")
}

func TestALinkThatAnswersWithJSONIsWatchedLikeAPage(t *testing.T) {
	page := newChangingPage(t, nil)
	page.expect(uncached(`{"name":"Kettle","sku":"K","price":49.5,"currency":"EUR"}`), "priced, 49.50, Kettle")
	page.expect(uncached(`{"name":"Kettle","sku":"K","price":null,"in_stock":false}`), "priced, 49.50, sold out, Kettle")
	page.expect(uncached(`{"name":"Toaster","sku":"T","price":20,"currency":"EUR"}`), "gone")
}
