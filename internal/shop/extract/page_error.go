package extract

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/schemas"
)

// Phrases are as words() gives them.
var (
	botCheckPhrases = strings.Split("just a moment|attention required|access denied|robot check|pardon our interruption|"+
		"are you a robot|are you a human|are you human|robot or human|verify you are|human verification|security check|bot verification|"+
		"checking your browser|access to this page has been denied|you have been blocked|request rejected|request unsuccessful|"+
		"too many requests|403 forbidden|captcha|ddos guard|security checkpoint|queue it|waiting room|you are now in line|"+
		"zugriff verweigert|einen moment|accès refusé|un instant|acceso denegado|un momento|доступ ограничен|вы не робот", "|")
	notFoundPhrases = strings.Split("page not found|product not found|item not found|404 not found|error 404|404 error|404 page|"+
		"page cannot be found|page can t be found|page could not be found|page doesn t exist|page does not exist|product does not exist|"+
		"couldn t find that page|can t find that page|can t find the page|couldn t find the page|page you requested|page you were looking for|"+
		"page you are looking for|page you re looking for|nicht gefunden|fehler 404|page introuvable|produit introuvable|page non trouvée|erreur 404|"+
		"página no encontrada|producto no encontrado|pagina non trovata|prodotto non trovato|página não encontrada|produto não encontrado|"+
		"niet gevonden|nie znaleziono strony|strona nie istnieje|stránka nenalezena|sidan hittades inte|sidan kunde inte hittas|"+
		"siden blev ikke fundet|fant ikke siden|sivua ei löytynyt|sayfa bulunamadı|страница не найдена|товар не найден|"+
		"ページが見つかりません|页面不存在|페이지를 찾을 수 없습니다", "|")
	// challengeScripts are in the interstitials of Cloudflare, DataDome, PerimeterX and AWS WAF.
	challengeScripts = []string{"_cf_chl_opt", "captcha-delivery.com", "px-captcha", "gokuProps"}
)

// wall recognises a page that stands in for the product's. Read is what the chooser made of it.
func (d *document) wall(read Result) (result Result, found bool) {
	// A product may have any name, so a price in markup settles it. One in the text may be a recommendation's.
	if read.Offer != nil && read.Origin != Visible {
		return Result{}, false
	}
	switch {
	case d.announces(notFoundPhrases) || d.isCalled("404") || d.isCalled("not found"):
		return Result{Status: schemas.Status_STATUS_GONE, Cause: "the store says that the page was not found"}, true
	case read.Offer == nil && (d.announces(botCheckPhrases) || read.Stock == schemas.Stock_STOCK_UNSPECIFIED && d.isChallenge()):
		return Result{Status: schemas.Status_STATUS_BLOCKED, Cause: "the store answered with a bot check"}, true
	}
	return Result{}, false
}

// announces reports whether the title or the heading has one of the phrases.
func (d *document) announces(phrases []string) bool {
	said := words(d.title) + words(d.heading)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, " "+phrase+" ") })
}

func (d *document) isCalled(name string) bool {
	return words(d.title) == words(name) || words(d.heading) == words(name)
}

// isChallenge asks for a bare page, since a product's may have a captcha for its newsletter.
func (d *document) isChallenge() bool {
	if d.heading != "" && d.title != "" || len(d.jsonLD) > 0 || d.metaValue("og:title") != "" {
		return false
	}
	for _, script := range d.clues.scripts {
		if slices.ContainsFunc(challengeScripts, func(sign string) bool { return strings.Contains(script.FirstChild.Data, sign) }) {
			return true
		}
	}
	return d.clues.challenge
}

// homePath is that of a front page, or of one language's.
var homePath = regexp.MustCompile(`^([a-z]{2}([-_/][a-z]{2})?)?$`)

// wasSentHome reports whether a store answered a product's link with its front page, whose prices are other products'.
func (p Page) wasSentHome() bool {
	from, fromErr := url.Parse(p.Requested)
	to, toErr := url.Parse(p.URL)
	return p.Requested != "" && fromErr == nil && toErr == nil && link.Store(from) == link.Store(to) && isHome(to) && !isHome(from)
}

func isHome(address *url.URL) bool {
	return address.RawQuery == "" && address.Fragment == "" && homePath.MatchString(pathOf(address))
}
