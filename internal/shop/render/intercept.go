package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"golang.org/x/net/publicsuffix"

	"github.com/pricetide/pricetide/internal/base/netguard"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/schemas"
)

var (
	// wantedTypes are the kinds of resource that can affect a price.
	wantedTypes = []network.ResourceType{
		network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeStylesheet,
		network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePreflight,
	}
	// wantedMethods include POST, since GraphQL reads with it.
	wantedMethods = []string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost}
)

// intercept answers a request of the browser. None is ever let through to the browser's own network.
// Answering fails only if the page no longer waits, so those errors are dropped.
func (v *visit) intercept(ctx, tab context.Context, paused fetch.EventRequestPaused) {
	refuse := func() {
		params := fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted}
		_, _ = chromedp.Call(tab, fetch.FailRequest, params)
	}
	if !v.wants(paused) {
		refuse()
		return
	}
	v.pending.Add(1)
	count := v.requests.Add(1)
	if limit := v.browser.limits.requests; count > limit {
		v.end(fmt.Errorf("the page makes more than %d requests", limit))
		return
	}
	v.tasks.Go(func() {
		defer v.pending.Add(-1)
		response, err := v.answer(ctx, paused)
		switch {
		case err != nil:
			v.end(err)
		case response == nil:
			refuse()
		default:
			_, _ = chromedp.Call(tab, fetch.FulfillRequest, fulfilment(paused.RequestID, response))
		}
	})
}

// wants reports whether a request could affect the price, and so is worth making.
func (v *visit) wants(paused fetch.EventRequestPaused) bool {
	// Chromium reports prefetches and event streams as plain fetches.
	header := headerOf(paused.Request)
	if header.Get("Sec-Purpose") != "" || header.Get("Accept") == "text/event-stream" {
		return false
	}
	if paused.ResourceType == network.ResourceTypeDocument && paused.FrameID != v.frame {
		return false // An embedded frame.
	}
	return slices.Contains(wantedTypes, paused.ResourceType) && slices.Contains(wantedMethods, paused.Request.Method)
}

func headerOf(request *network.Request) http.Header {
	header := http.Header{}
	for name, value := range request.Headers {
		header.Set(name, fmt.Sprint(value))
	}
	return header
}

// answer makes a request for the browser. A nil response means that the page must do without it, and an error ends
// the visit.
func (v *visit) answer(ctx context.Context, paused fetch.EventRequestPaused) (*polite.Response, error) {
	isDocument := paused.ResourceType == network.ResourceTypeDocument
	address, err := url.Parse(paused.Request.URL + paused.Request.URLFragment)
	if err != nil {
		return nil, nil
	}
	response, err := v.relay(ctx, address, paused)
	if err == nil {
		total := v.bytes.Add(int64(len(response.Body)))
		if limit := v.browser.limits.bytes; total > limit {
			return nil, fmt.Errorf("%w: with its scripts and data, the limit is %d bytes", polite.ErrTooLarge, limit)
		}
	}
	switch {
	case !isDocument:
		return response, v.checkResource(address, response, err)
	case err != nil:
		return nil, err
	case response.Status/100 == 3 && response.Header.Get("Location") != "":
		return response, nil // The browser follows the redirect.
	}
	v.document.Store(response)
	if !isRunnable(response) {
		return nil, errAsSent
	}
	return response, nil
}

// relay sends a request through the polite client, unless the asset cache has the answer.
func (v *visit) relay(
	ctx context.Context, address *url.URL, paused fetch.EventRequestPaused,
) (*polite.Response, error) {
	hop := polite.Hop{Method: paused.Request.Method, URL: address, Header: headerOf(paused.Request)}
	for _, entry := range paused.Request.PostDataEntries {
		hop.Body = append(hop.Body, entry.Bytes...)
	}
	if polite.MayShareHeaders(v.address, address) {
		maps.Copy(hop.Header, v.request.StoreHeader)
	}
	if v.request.Fresh {
		hop.Header.Set("Cache-Control", "no-cache")
	}

	isAsset := hop.Method == http.MethodGet &&
		(paused.ResourceType == network.ResourceTypeScript || paused.ResourceType == network.ResourceTypeStylesheet)
	key := assetKey{store: link.Store(v.address), url: address.String()}
	if kept := v.browser.assets.get(key); isAsset && kept != nil && !v.request.Fresh {
		return kept, nil
	}
	response, err := v.browser.client.Relay(ctx, hop)
	if isAsset && err == nil {
		v.browser.assets.offer(key, response)
	}
	return response, err
}

// checkResource returns an error, which ends the visit, if the shop's own script or data failed: the page may then show
// a placeholder for its price. Other sites' failures and permanent refusals are ignored.
func (v *visit) checkResource(address *url.URL, response *polite.Response, err error) error {
	if err == nil && response.Status >= http.StatusInternalServerError {
		err = fmt.Errorf("it answered %d", response.Status)
	}
	busy, isBusy := errors.AsType[*polite.BusyError](err)
	switch {
	case errors.Is(err, polite.ErrRedis):
		return err
	case err == nil, errors.Is(err, polite.ErrDisallowed), errors.Is(err, netguard.ErrPrivate):
		return nil
	case site(address) != v.site():
		return nil
	case isBusy && (busy.Status == 0 || link.Store(address) != link.Store(v.address)):
		// As a BusyError, this would have the page asked for again and again, with no failure on record.
		err = errors.New(busy.Error())
	}
	return fmt.Errorf("the page needs %s%s: %w", address.Host, address.EscapedPath(), err)
}

// site returns the site of the document now shown.
func (v *visit) site() string {
	if document := v.document.Load(); document != nil {
		if address, err := url.Parse(document.URL); err == nil {
			return site(address)
		}
	}
	return site(v.address)
}

// site returns an address's registered domain, such as "shop.example" for "cdn.shop.example".
func site(address *url.URL) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(address.Hostname())
	if err != nil {
		return address.Host
	}
	return domain
}

// isRunnable reports whether a document is an HTML page whose scripts may be run. A bot check is not, since running
// its script could pass it.
func isRunnable(document *polite.Response) (ok bool) {
	defer func() { _ = recover() }() // The caller reads the page again, and reports the panic.
	contentType := document.Header.Get("Content-Type")
	media, _, _ := mime.ParseMediaType(contentType)
	if document.Status != http.StatusOK || !slices.Contains([]string{"", "text/html", "application/xhtml+xml"}, media) {
		return false
	}
	page := extract.Page{URL: document.URL, Status: document.Status, ContentType: contentType, Body: document.Body}
	return extract.Read(page).Status != schemas.Status_STATUS_BLOCKED
}

func fulfilment(id fetch.RequestID, response *polite.Response) fetch.FulfillRequestParams {
	params := fetch.FulfillRequestParams{
		RequestID:      id,
		ResponseCode:   int64(response.Status),
		ResponsePhrase: "Relayed",
		Body:           response.Body,
	}
	for name, values := range response.Header {
		for _, value := range values {
			entry := &fetch.HeaderEntry{Name: name, Value: strings.ToValidUTF8(value, "")}
			params.ResponseHeaders = append(params.ResponseHeaders, entry)
		}
	}
	return params
}
