package api

import (
	"context"
	_ "embed"
	"html/template"
	"net/http"
	"slices"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/schemas"
)

const unsubscribedReason = "unsubscribed by the link in an email"

var (
	//go:embed email_page.html.tmpl
	linkPageSource   string
	linkPageTemplate = template.Must(template.New("page").Parse(linkPageSource))

	errDeadLink = problem(http.StatusNotFound, "The link is incomplete, or its channel has been deleted and gets no more email.")
)

// linkPage is what a link in an email opens. With a Button, it posts to its own address.
type linkPage struct{ Title, Text, Button string }

// emailLink changes a channel for whoever holds the link. Only POST acts, since mail scanners follow links.
type emailLink struct {
	action    channel.EmailAction
	ask, done linkPage
	change    func(owner *schemas.User, to *schemas.Channel)
}

// routeEmailLinks adds pages for people, which are not part of the JSON API and take no token.
func (s *server) routeEmailLinks(mux *http.ServeMux) {
	for _, link := range []emailLink{{
		action: channel.Confirm,
		ask:    linkPage{Title: "Confirm your address", Text: "Price alerts will be sent to the address that got this link.", Button: "Confirm"},
		done:   linkPage{Title: "Your address is confirmed", Text: "Every alert has a link to unsubscribe."},
		change: func(_ *schemas.User, to *schemas.Channel) {
			to.Unconfirmed = false
			if to.GetDisabledReason() == unsubscribedReason {
				to.DisabledReason = ""
			}
		},
	}, {
		action: channel.Unsubscribe,
		ask:    linkPage{Title: "Unsubscribe", Text: "No more price alerts will be sent to the address that got this link.", Button: "Unsubscribe"},
		done:   linkPage{Title: "You are unsubscribed", Text: "The watches are kept, and email can be turned on again in the settings."},
		change: func(owner *schemas.User, to *schemas.Channel) {
			// Consent is withdrawn too, or the user could overrule the address's owner by enabling the channel.
			to.DisabledReason, to.Unconfirmed = unsubscribedReason, s.mustConfirm(owner)
		},
	}} {
		mux.Handle("GET "+link.action.Pattern(), s.serveLink(link, s.showLink))
		mux.Handle("POST "+link.action.Pattern(), s.serveLink(link, s.followLink))
	}
}

func (s *server) serveLink(link emailLink, handle func(context.Context, *http.Request, emailLink) (linkPage, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		header := w.Header()
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "same-origin")
		page, err := handle(ctx, r, link)
		if err != nil {
			refusal := s.explain(ctx, err)
			page = linkPage{Title: "That did not work", Text: refusal.Detail}
			w.WriteHeader(refusal.Status)
		}
		_ = linkPageTemplate.Execute(w, page) // Fails only if the client has left.
	}
}

func (s *server) showLink(ctx context.Context, r *http.Request, link emailLink) (linkPage, error) {
	_, _, err := s.linked(ctx, r, link.action)
	return link.ask, err
}

// followLink ignores the body: the address says everything, however RFC 8058's form is encoded.
func (s *server) followLink(ctx context.Context, r *http.Request, link emailLink) (linkPage, error) {
	// The key is checked before the lock is taken, so that a stranger cannot hold up the user.
	owner, _, err := s.linked(ctx, r, link.action)
	if err != nil {
		return linkPage{}, err
	}
	unlock, err := s.lock(ctx, owner.GetId())
	if err != nil {
		return linkPage{}, err
	}
	defer unlock()
	owner, to, err := s.linked(ctx, r, link.action)
	if err != nil {
		return linkPage{}, err
	}
	link.change(owner, to)
	return link.done, brokerOrRedis.failed(s.writer.PutChannel(ctx, to))
}

// linked gives the channel that a link's key opens, and its user.
func (s *server) linked(ctx context.Context, r *http.Request, action channel.EmailAction) (*schemas.User, *schemas.Channel, error) {
	userID, err := ident.Parse(r.PathValue("user"))
	if err != nil {
		return nil, nil, errDeadLink
	}
	recipients, err := s.catalog.Recipients(ctx, []uint64{userID})
	if err != nil {
		return nil, nil, redisServer.failed(err)
	}
	owner := recipients[userID]
	at := slices.IndexFunc(owner.Channels, func(c *schemas.Channel) bool {
		return ident.Format(c.GetId()) == r.PathValue("channel") && action.Allows(c, r.PathValue("key"))
	})
	if at < 0 {
		return nil, nil, errDeadLink
	}
	return owner.User, owner.Channels[at], nil
}
