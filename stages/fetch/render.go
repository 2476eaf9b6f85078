package fetch

import (
	"context"

	"github.com/pricetide/pricetide/internal/polite"
	"github.com/pricetide/pricetide/internal/storerule"
)

// get loads a page, in the browser if its store's rule asks for that.
func (c *pageChecker) get(ctx context.Context, rule *storerule.Rule, request polite.Request) (*polite.Response, error) {
	if rule != nil && rule.Render {
		return c.browser.Get(ctx, request)
	}
	return c.client.Get(ctx, request)
}
