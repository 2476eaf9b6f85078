package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
	"github.com/pricetide/pricetide/internal/test/browsertest"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

// tab is a page of headless Chromium, as narrow as a phone.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T) tab {
	t.Helper()
	deadline, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	allocator, kill := chromedp.NewExecAllocator(deadline, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browsertest.Path(t)), chromedp.NoSandbox, chromedp.Env("LANGUAGE=en_US"))...)
	t.Cleanup(kill)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	opened := tab{t, ctx}
	opened.do(chromedp.EmulateViewport(390, 1400))
	return opened
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) evaluate(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	must(b.t, err)
	return value
}

// see waits until an element shows all these texts, and then wants the page to fit its window.
func (b tab) see(selector string, texts ...string) {
	b.t.Helper()
	enginetest.Eventually(b.t, func() error {
		shown := b.evaluate(fmt.Sprintf(`document.querySelector(%q)?.innerText`, selector))
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				return fmt.Errorf("%s lacks %q on this page:\n%s", selector, text, b.evaluate("document.body?.innerText"))
			}
		}
		return nil
	})
	if b.evaluate("document.documentElement.scrollWidth > innerWidth") == "true" {
		b.t.Errorf("the page with %q scrolls sideways", texts)
	}
}

func (b tab) click(selector chromedp.CSS) {
	b.t.Helper()
	b.do(chromedp.Click(selector))
}

func (b tab) write(selector chromedp.CSS, keys string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(selector, keys))
}

func TestWebPageFromSignInToNotification(t *testing.T) {
	t.Parallel()
	const title = `Kettle <b>Pro</b> & "more"`
	s, store := startStack(t, hasty), &fakeshop.Shop{}
	sell := func(price string) { store.Put("/p", fakeshop.Product{Title: title, Price: price, Currency: "USD"}) }
	sell("120.00")
	shopper, page := s.addUser("shopper"), openTab(t)

	page.do(chromedp.Navigate(s.run("user", "link", "shopper")))
	page.see("main", "You are not watching anything yet")
	if exposed := page.evaluate("location.hash + document.cookie"); exposed != "#/" {
		t.Errorf("after signing in, the fragment and readable cookies are %q, want only #/", exposed)
	}

	page.write("[name=url]", "Look at this: "+serve(t, store)+"/p"+kb.Enter)
	page.see("h1", title)
	page.see(".offer", "$120.00", "Any drop")
	page.write("[name=target]", "cheap"+kb.Enter)
	page.see("[role=alert]", "not an amount")
	page.write("[name=target]", strings.Repeat(kb.Backspace, len("cheap"))+"99,50"+kb.Enter)
	page.see(".offer", "Target $99.50", "17% to go")

	shopper.awaitConfirmed(strings.TrimPrefix(page.evaluate("location.hash"), "#/items/"), "120.00")
	sell("95.00")
	page.see(".offer", "$95.00", "Target $99.50 met")
	page.see(".chart", "$95.00", "Target $99.50")
	eventually(t, "the chart's last step", "1", func() string {
		return page.evaluate("document.querySelector('[role=slider]').ariaValueMax")
	})
	page.write("[role=slider]", kb.ArrowLeft)
	page.see(".readout", "$120.00")

	eventually(t, "prices told", []string{"95.00"}, shopper.prices)
	s.awaitColumn("SELECT status FROM notifications WHERE price = 95", "sent")
	page.click("nav [href='#/notifications']")
	page.see("main", title, "$95.00", "Sent")

	page.click("nav [href='#/']")
	page.see(".watch", title, "$95.00")
	page.click(".watch a")
	page.see("main", "Is this a good price?", "Too early to say")
	page.click("[name=pause]")
	page.see(".offer", "Paused")
	page.evaluate("window.confirm = () => true")
	page.click("button.danger")
	page.see("main", "You are not watching anything yet")

	page.click(".top button")
	page.see("h1", "Sign in")
	page.do(chromedp.Reload())
	page.see("h1", "Sign in")
}
