package render

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/pricetide/pricetide/internal/shop/polite"
)

// A page has settled once it answers this many probes in a row with no request in
// between. Counting answers, not time, gives a busy page or machine longer.
const (
	quietProbes = 10
	probeGap    = 100 * time.Millisecond
)

const maxHTML = 10 << 20

//go:embed snapshot.js
var snapshotScript string

var (
	errCrashed = errors.New("the browser crashed on this page or ran out of memory")
	// errAsSent ends a visit whose document is to be returned without being run.
	errAsSent = errors.New("the answer is not a page to run")
)

// visit is one page in a tab that shares no cookies or storage with any other.
type visit struct {
	browser *Browser
	request polite.Request
	address *url.URL
	frame   cdp.FrameID
	end     context.CancelCauseFunc
	tasks   sync.WaitGroup

	// document is the response that the tab shows.
	document atomic.Pointer[polite.Response]
	// requests and bytes are the totals so far, and pending counts the requests not yet answered.
	requests, pending, bytes atomic.Int64
}

// run opens a tab, loads the page in it, and returns the page as its scripts leave it.
func (v *visit) run(ctx context.Context, running *chromium) (*polite.Response, error) {
	ctx, v.end = context.WithCancelCause(ctx)
	tab, closeTab := chromedp.NewContext(running.ctx, chromedp.WithNewBrowserContext())
	context.AfterFunc(ctx, closeTab)
	defer func() {
		v.end(nil)
		closeTab()
		v.tasks.Wait()
	}()

	html, err := v.load(ctx, tab)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errAsSent):
		return v.document.Load(), nil
	case cause != nil:
		return nil, cause
	case running.ctx.Err() != nil:
		return nil, errCrashed
	case err != nil:
		return nil, fmt.Errorf("rendering the page: %w", err)
	case html == "":
		return nil, fmt.Errorf("%w: the limit is %d bytes after rendering", polite.ErrTooLarge, maxHTML)
	}
	rendered := *v.document.Load()
	rendered.Header = rendered.Header.Clone()
	rendered.Header.Set("Content-Type", "text/html; charset=utf-8")
	rendered.Body = []byte(html)
	return &rendered, nil
}

// load returns the page's HTML once no request was made while it was being copied. The HTML is empty if it is over
// maxHTML.
func (v *visit) load(ctx, tab context.Context) (string, error) {
	if err := v.prepare(ctx, tab); err != nil {
		return "", err
	}
	navigation, err := chromedp.Call(tab, page.Navigate, page.NavigateParams{URL: v.request.URL})
	if err != nil {
		return "", err
	}
	if navigation.ErrorText != "" {
		return "", errors.New(navigation.ErrorText)
	}
	for {
		requests, err := v.settle(tab)
		if err != nil {
			return "", err
		}
		html, err := v.evaluate(tab, fmt.Sprintf("(%s)(%d)", snapshotScript, maxHTML))
		if v.requests.Load() == requests {
			return html, err
		}
	}
}

// prepare makes the tab pass its requests to intercept, dismiss dialogues and refuse downloads.
func (v *visit) prepare(ctx, tab context.Context) error {
	if _, err := chromedp.Call(tab, fetch.Enable, fetch.EnableParams{}); err != nil {
		return err
	}
	opened := chromedp.FromContext(tab)
	v.frame = cdp.FrameID(opened.Target.TargetID)
	handle(v, chromedp.Events(tab, fetch.RequestPaused), func(paused fetch.EventRequestPaused) {
		v.intercept(ctx, tab, paused)
	})
	handle(v, chromedp.Events(tab, inspector.TargetCrashed), func(inspector.EventTargetCrashed) { v.end(errCrashed) })
	handle(v, chromedp.Events(tab, page.JavascriptDialogOpening), func(page.EventJavascriptDialogOpening) {
		_, _ = chromedp.Call(tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
	})
	_, err := chromedp.CallBrowser(tab, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: opened.BrowserContextID,
	})
	return err
}

// handle passes on events until the tab closes. A lost event would leave the page incomplete, so it ends the visit.
func handle[E any](v *visit, events iter.Seq2[E, error], handler func(E)) {
	v.tasks.Go(func() {
		for event, err := range events {
			if err != nil {
				v.end(errCrashed)
				return
			}
			handler(event)
		}
	})
}

// settle waits for the page to go quiet, and returns its count of requests by then.
func (v *visit) settle(tab context.Context) (requests int64, err error) {
	for quiet := 0; quiet < quietProbes; quiet++ {
		if err := chromedp.Do(tab, chromedp.Sleep(probeGap)); err != nil {
			return 0, err
		}
		// A probe fails while one document gives way to the next, which counts as not quiet.
		state, _ := v.evaluate(tab, `location.protocol.startsWith("http") ? document.readyState : ""`)
		if now := v.requests.Load(); state != "complete" || now != requests || v.pending.Load() > 0 {
			quiet = 0
			requests = now
		}
	}
	return requests, nil
}

// evaluate runs a script in an isolated world, where the page's scripts cannot redefine what it calls.
func (v *visit) evaluate(tab context.Context, script string) (string, error) {
	isolation := page.CreateIsolatedWorldParams{FrameID: v.frame, WorldName: "pricetide"}
	world, err := chromedp.Call(tab, page.CreateIsolatedWorld, isolation)
	if err != nil {
		return "", err
	}
	return chromedp.Run(tab, chromedp.Evaluate[string](script, func(params *runtime.EvaluateParams) {
		params.ContextID = world.ExecutionContextID
	}))
}
