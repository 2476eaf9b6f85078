package extract

import (
	"slices"
	"strings"

	"github.com/pricetide/pricetide/schemas"
)

// botCheckPhrases are in the titles and headings of bot checks. Like notFoundPhrases, they are prepared by words.
var botCheckPhrases = []string{
	"just a moment", "attention required", "access denied", "robot check", "pardon our interruption",
	"are you a robot", "are you a human", "are you human", "robot or human", "verify you are", "human verification",
	"security check", "bot verification", "checking your browser", "access to this page has been denied",
	"you have been blocked", "request rejected", "request unsuccessful", "too many requests", "403 forbidden",
	"captcha", "ddos guard", "security checkpoint", "queue it", "waiting room", "you are now in line",
	"zugriff verweigert", "einen moment", "accès refusé", "un instant", "acceso denegado", "un momento",
	"доступ ограничен", "вы не робот",
}

// notFoundPhrases are in the titles and headings of "not found" pages that are sent with status 200.
var notFoundPhrases = []string{
	"page not found", "product not found", "item not found", "404 not found", "error 404", "404 error", "404 page",
	"page cannot be found", "page can t be found", "page could not be found", "page doesn t exist",
	"page does not exist", "product does not exist", "couldn t find that page", "can t find that page",
	"can t find the page", "couldn t find the page", "page you requested", "page you were looking for",
	"page you are looking for", "page you re looking for",
	"nicht gefunden", "fehler 404", "page introuvable", "produit introuvable", "page non trouvée", "erreur 404",
	"página no encontrada", "producto no encontrado", "pagina non trovata", "prodotto non trovato",
	"página não encontrada", "produto não encontrado", "niet gevonden", "nie znaleziono strony", "strona nie istnieje",
	"stránka nenalezena", "sidan hittades inte", "sidan kunde inte hittas", "siden blev ikke fundet",
	"fant ikke siden", "sivua ei löytynyt", "sayfa bulunamadı", "страница не найдена", "товар не найден",
	"ページが見つかりません", "页面不存在", "페이지를 찾을 수 없습니다",
}

// challengeScripts are in the bot checks of Cloudflare, DataDome, PerimeterX and AWS WAF.
var challengeScripts = []string{"_cf_chl_opt", "captcha-delivery.com", "px-captcha", "gokuProps"}

// errorPage recognises a "not found" page or a bot check in place of the product's page. Read is the result of
// reading the document as a product's page.
func (d *document) errorPage(read Result) (result Result, found bool) {
	// A product may have any name, so a price in markup rules out an error page. A price in the text does not, since
	// it may be a recommended product's.
	if read.Offer != nil && read.Origin != Visible {
		return Result{}, false
	}
	switch {
	case d.announces(notFoundPhrases) || d.isCalled("404") || d.isCalled("not found"):
		return Result{Status: schemas.Status_STATUS_GONE, Cause: "the store says that the page was not found"}, true
	case read.Offer != nil:
	case d.announces(botCheckPhrases), read.Stock == schemas.Stock_STOCK_UNSPECIFIED && d.isChallenge():
		return Result{Status: schemas.Status_STATUS_BLOCKED, Cause: "the store answered with a bot check"}, true
	}
	return Result{}, false
}

// announces reports whether the title or the heading has one of the phrases.
func (d *document) announces(phrases []string) bool {
	said := words(d.title) + words(d.heading)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return hasWord(said, phrase) })
}

func (d *document) isCalled(name string) bool {
	return words(d.title) == words(name) || words(d.heading) == words(name)
}

// isChallenge reports whether the page is little more than a captcha. A product's page may have one too, for its
// newsletter.
func (d *document) isChallenge() bool {
	if d.heading != "" && d.title != "" || len(d.jsonLD) > 0 || d.metaValue("og:title") != "" {
		return false
	}
	for _, script := range d.rawParts.scripts {
		isInScript := func(sign string) bool { return strings.Contains(script.FirstChild.Data, sign) }
		if slices.ContainsFunc(challengeScripts, isInScript) {
			return true
		}
	}
	return d.rawParts.challenge
}
