package main

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/internal/shop/render"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/schemas"
)

const (
	gzipMagic = "\x1f\x8b"
	// checkPatience bounds the wait for a store's budget, which a Crawl-delay can make long.
	checkPatience = time.Minute
)

type checkCommand struct {
	Page     string `arg:"" name:"url-or-file" help:"A product link, or a saved page, gzipped or not."`
	URL      string `placeholder:"URL" help:"The link that a saved page came from. It picks the variant and helps to name the currency."`
	Selector string `placeholder:"CSS" help:"Read the price from this element alone, as a watch with a selector does."`
	Render   bool   `help:"Run the page's scripts in headless Chromium first."`
	NoRules  bool   `help:"Ignore the store rules, shipped and configured."`
	JSON     bool   `help:"Print one JSON object."`
	Config   string `env:"PRICETIDE_CONFIG" placeholder:"FILE" help:"YAML config file."`
}

func (c *checkCommand) Run(ctx context.Context) error { return c.run(ctx, os.Stdout) }

func (c *checkCommand) run(ctx context.Context, out io.Writer) error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	reader, err := c.reader(cfg.Fetch)
	if err != nil {
		return err
	}
	var result extract.Result
	if strings.Contains(c.Page, "://") {
		result, err = c.readLink(ctx, cfg.Fetch, reader)
	} else {
		result, err = c.readFile(reader)
	}
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(out).Encode(checkReportOf(result))
	}
	return checkReportOf(result).print(out)
}

// pageReader reads pages as the fetch stage does, and asks for the reasons.
type pageReader struct {
	rules    *storerule.Set
	selector *storerule.Selector
}

func (r pageReader) read(page extract.Page) extract.Result {
	page.Rule, page.Selector, page.Explain = r.rules.ForURL(page.URL), r.selector, true
	return extract.Read(page)
}

func (c *checkCommand) reader(fetch config.Fetch) (reader pageReader, err error) {
	if c.Selector != "" {
		if reader.selector, err = storerule.ParseSelector(c.Selector); err != nil {
			return reader, fmt.Errorf("--selector: %w", err)
		}
	}
	if !c.NoRules {
		reader.rules, err = storerule.Load(fetch.StoreRules)
	}
	return reader, err
}

func (c *checkCommand) readLink(ctx context.Context, fetch config.Fetch, reader pageReader) (extract.Result, error) {
	if c.URL != "" {
		return extract.Result{}, errors.New("--url is for a saved page: leave it out when checking a link")
	}
	target, err := link.Parse(c.Page)
	if err != nil {
		return extract.Result{}, err
	}
	client := polite.New(polite.Options{Rate: fetch.Rate, AllowPrivate: fetch.AllowPrivate, UserAgent: fetch.UserAgent, Timeout: fetch.Timeout})
	rule, get, patience := reader.rules.ForURL(target.URL), client.Get, fetch.Timeout+checkPatience
	if c.Render || rule != nil && rule.Render {
		browser := render.New(client, fetch.Browser)
		defer browser.Close()
		get, patience = browser.Get, patience+render.TimeLimit
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := get(ctx, polite.Request{URL: target.URL, StoreHeader: rule.Header()})
	var busy *polite.BusyError
	switch {
	case errors.Is(err, polite.ErrDisallowed):
		return extract.Result{Status: schemas.Status_STATUS_DISALLOWED, Cause: err.Error()}, nil
	case errors.As(err, &busy) && busy.Status != 0:
		return extract.Read(extract.Page{Status: busy.Status}), nil
	case err != nil:
		return extract.Result{}, err
	}
	result := reader.read(extract.Page{
		URL: reply.URL, Requested: target.URL, Status: reply.Status,
		ContentType: reply.Header.Get("Content-Type"), Body: reply.Body,
	})
	if _, told, _ := (reading.Memo{}).After(result, reading.Validators{}); told.Status == schemas.Status_STATUS_GONE {
		return told, nil // As at a watch's first check.
	}
	return result, nil
}

func (c *checkCommand) readFile(reader pageReader) (extract.Result, error) {
	if c.Render {
		return extract.Result{}, errors.New("--render needs a link: a saved page has nowhere to load its scripts from")
	}
	if c.URL != "" {
		if _, err := link.Parse(c.URL); err != nil {
			return extract.Result{}, fmt.Errorf("--url: %w", err)
		}
	}
	file, err := os.Open(c.Page)
	if err != nil {
		return extract.Result{}, fmt.Errorf("%w: give a saved page, or a link that starts with https://", err)
	}
	defer file.Close()
	body, err := readSavedPage(bufio.NewReader(file))
	if err != nil {
		return extract.Result{}, fmt.Errorf("%s: %w", c.Page, err)
	}
	return reader.read(extract.Page{URL: c.URL, Body: body}), nil
}

// readSavedPage stops one byte past the limit, which is enough for the page to be refused.
func readSavedPage(file *bufio.Reader) (body []byte, err error) {
	var content io.Reader = file
	if magic, _ := file.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		if content, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(io.LimitReader(content, extract.MaxBody+1))
}

// checkReport always has its first five keys.
type checkReport struct {
	Status      string       `json:"status"`
	Price       *json.Number `json:"price"`
	Currency    *string      `json:"currency"`
	InStock     *bool        `json:"in_stock"`
	Title       string       `json:"title"`
	ListPrice   json.Number  `json:"list_price,omitempty"`
	CouponPrice json.Number  `json:"coupon_price,omitempty"`
	Seller      string       `json:"seller,omitempty"`
	SKU         string       `json:"sku,omitempty"`
	GTIN        string       `json:"gtin,omitempty"`
	ImageURL    string       `json:"image_url,omitempty"`
	LeadsTo     string       `json:"leads_to,omitempty"`
	Source      string       `json:"source,omitempty"`
	Cause       string       `json:"cause,omitempty"`

	Candidates []checkCandidate `json:"candidates,omitempty"`
}

type checkCandidate struct {
	Price    string         `json:"price"`
	Role     string         `json:"role"`
	Origin   extract.Origin `json:"origin"`
	Evidence string         `json:"evidence"`
	Score    int            `json:"score"`
	Chosen   bool           `json:"chosen"`
	Why      string         `json:"why"`
}

func checkReportOf(result extract.Result) checkReport {
	report := checkReport{
		Status: enum.Name(result.Status), Title: result.Title, Seller: result.Offer.GetSeller(),
		SKU: result.SKU, GTIN: result.GTIN, ImageURL: result.ImageURL, Cause: result.Cause, LeadsTo: result.About.Landing,
	}
	if price := result.Offer.GetPrice(); price != nil {
		report.Price, report.Currency = new(json.Number(price.Decimal())), new(price.GetCurrency())
		report.Source = fmt.Sprintf("%s, %s", result.Origin, result.Evidence)
	}
	if list := result.Offer.GetListPrice(); list != nil {
		report.ListPrice = json.Number(list.Decimal())
	}
	if coupon := result.Offer.GetCouponPrice(); coupon != nil {
		report.CouponPrice = json.Number(coupon.Decimal())
	}
	if result.Stock != schemas.Stock_STOCK_UNSPECIFIED {
		report.InStock = new(result.Stock == schemas.Stock_STOCK_IN)
	}
	for _, candidate := range result.Candidates {
		report.Candidates = append(report.Candidates, checkCandidate(candidate))
	}
	return report
}

func (r checkReport) print(out io.Writer) error {
	var price, stock string
	if r.Price != nil {
		price = r.Price.String() + " " + *r.Currency
	}
	if r.InStock != nil {
		stock = map[bool]string{true: "in stock", false: "sold out"}[*r.InStock]
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range [][2]string{
		{"Status", r.Status}, {"Cause", r.Cause}, {"Leads to", r.LeadsTo},
		{"Title", r.Title}, {"Price", price}, {"Source", r.Source},
		{"List price", r.ListPrice.String()}, {"Coupon price", r.CouponPrice.String()},
		{"Stock", stock}, {"Seller", r.Seller}, {"SKU", r.SKU}, {"GTIN", r.GTIN},
	} {
		if row[1] != "" {
			fmt.Fprintf(table, "%s\t%s\n", row[0], row[1])
		}
	}
	if len(r.Candidates) > 0 {
		fmt.Fprint(table, "\n\tCandidate\tRole\tScore\tSource\tWhy\n")
	}
	for _, c := range r.Candidates {
		mark := map[bool]string{true: "*"}[c.Chosen]
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s, %s\t%s\n", mark, c.Price, c.Role, c.Score, c.Origin, c.Evidence, c.Why)
	}
	return table.Flush()
}
