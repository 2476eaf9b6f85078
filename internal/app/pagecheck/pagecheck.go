// Package pagecheck is `pricetide check`: it reads one page as the fetch stage would, and explains the result.
package pagecheck

import (
	"context"
	"fmt"
	"strings"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/storerule"
)

// Options say which page to read, and how.
type Options struct {
	// Page is a product link, or the path of a saved page.
	Page string
	// SourceURL is the link that a saved page came from. It may be empty.
	SourceURL string
	// Selector, if set, is the CSS selector of the element that holds the price.
	Selector string
	// Render runs the page's scripts in a browser first.
	Render bool
	// NoRules ignores the store rules.
	NoRules bool
	Fetch   config.Fetch
}

// Run reads the page. A page without a price is not an error: the report's status says what was found.
func Run(ctx context.Context, opts Options) (Report, error) {
	c, err := newChecker(opts)
	if err != nil {
		return Report{}, err
	}
	var result extract.Result
	if strings.Contains(opts.Page, "://") {
		result, err = c.readLink(ctx)
	} else {
		result, err = c.readFile()
	}
	if err != nil {
		return Report{}, err
	}
	return newReport(result), nil
}

// checker holds the options with their selector and store rules parsed. Either of the two may be nil.
type checker struct {
	opts     Options
	selector *storerule.Selector
	rules    *storerule.Set
}

func newChecker(opts Options) (*checker, error) {
	c := &checker{opts: opts}
	if opts.Selector != "" {
		selector, err := storerule.ParseSelector(opts.Selector)
		if err != nil {
			return nil, fmt.Errorf("--selector: %w", err)
		}
		c.selector = selector
	}
	if !opts.NoRules {
		rules, err := storerule.Load(opts.Fetch.StoreRules)
		if err != nil {
			return nil, err
		}
		c.rules = rules
	}
	return c, nil
}

// extract reads the price from a page, and lists every candidate with the reason for its score.
func (c *checker) extract(page extract.Page) extract.Result {
	page.Rule = c.rules.ForURL(page.URL)
	page.Selector = c.selector
	page.Explain = true
	return extract.Read(page)
}
