package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/smtptest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

const newEmail = `{"type":"email","address":"shopper@example.com"}`

// newMailFixture is an API that has addresses confirmed, with links that lead back to it.
func newMailFixture(t *testing.T, behaviour smtptest.Options) (*fixture, *smtptest.Server) {
	t.Helper()
	mail, server := smtptest.Start(t, behaviour), httptest.NewUnstartedServer(nil)
	opts := Options{Pipeline: enginetest.Pipeline(t), Config: config.Default(), Sender: channel.New(channel.Options{
		SMTP: config.SMTP{Host: mail.Host, Port: mail.Port, From: "alerts@example.org"}, PublicURL: "http://" + server.Listener.Addr().String(),
	})}
	server.Config.Handler = New(opts)
	server.Start()
	t.Cleanup(server.Close)
	return &fixture{Options: opts, url: server.URL}, mail
}

func openLink(t *testing.T, method, link, contentType, body string, status int) string {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, link, strings.NewReader(body))
	request.RequestURI = ""
	request.Header.Set("Content-Type", contentType)
	answer, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	page, err := io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode != status {
		t.Fatalf("%s %s: status %d, want %d (%v): %s", method, link, answer.StatusCode, status, err, page)
	}
	return string(page)
}

func TestEmailIsConfirmedAndUnsubscribedByItsLinks(t *testing.T) {
	t.Parallel()
	f, mail := newMailFixture(t, smtptest.Options{})
	shopper := f.user(t, "shopper")
	created := shopper.do("POST /v1/channels", newEmail).is(http.StatusCreated).has(`{"status":"unconfirmed"}`)
	if created.fields["secret"] != nil {
		t.Error("the user was given the key to the links")
	}
	path := "/v1/channels/" + created.text("channel_id")
	wantStatus := func(status string) {
		t.Helper()
		shopper.do("GET /v1/channels").is(http.StatusOK).list("channels")[0].has(`{"status":"` + status + `"}`)
	}
	alert := func() schemas.Result {
		channels, err := catalog.New(f.Pipeline.Redis()).Channels(t.Context(), catalog.UserID("shopper"))
		if err != nil {
			t.Fatal(err)
		}
		message := &schemas.Message{Id: 1, Alerts: []*schemas.Alert{{Kind: schemas.AlertKind_ALERT_KIND_TEST}}}
		return f.Sender.Send(t.Context(), channels[0], message, func() error { return nil }).Result
	}
	if got := alert(); got != schemas.Result_RESULT_FAILED || len(mail.Mails()) != 1 {
		t.Fatalf("before confirming: %v and %d mails", got, len(mail.Mails()))
	}

	confirm := regexp.MustCompile(`http://\S+`).FindString(mail.Mails()[0].Body)
	if page := openLink(t, http.MethodGet, confirm, "", "", http.StatusOK); !strings.Contains(page, `<form method="post">`) {
		t.Errorf("the page has no button: %s", page)
	}
	openLink(t, http.MethodPost, confirm[:len(confirm)-1], "", "", http.StatusNotFound)
	wantStatus("unconfirmed")
	openLink(t, http.MethodPost, confirm, "", "", http.StatusOK)
	wantStatus("active")

	if got := alert(); got != schemas.Result_RESULT_SENT {
		t.Fatalf("after confirming: %v", got)
	}
	header := mail.Mails()[1].Header
	if got := header.Get("List-Unsubscribe-Post"); got != "List-Unsubscribe=One-Click" {
		t.Errorf("List-Unsubscribe-Post: %q", got)
	}
	unsubscribe := strings.Trim(header.Get("List-Unsubscribe"), "<>")
	for contentType, body := range map[string]string{
		"application/x-www-form-urlencoded": "List-Unsubscribe=One-Click",
		"multipart/form-data; boundary=b":   "--b\r\nContent-Disposition: form-data; name=\"List-Unsubscribe\"\r\n\r\nOne-Click\r\n--b--\r\n",
	} {
		openLink(t, http.MethodGet, unsubscribe, "", "", http.StatusOK)
		wantStatus("active")
		openLink(t, http.MethodPost, unsubscribe, contentType, body, http.StatusOK)
		wantStatus("disabled")
		openLink(t, http.MethodPost, strings.Replace(unsubscribe, "unsubscribe", "confirm", 1), "", "", http.StatusNotFound)
		shopper.do("PATCH "+path, `{"enabled":true}`).is(http.StatusOK).has(`{"status":"unconfirmed"}`)
		openLink(t, http.MethodPost, confirm, "", "", http.StatusOK)
	}

	shopper.do("DELETE " + path).is(http.StatusNoContent)
	openLink(t, http.MethodPost, confirm, "", "", http.StatusNotFound)
}

func TestConfirmationEmailsAreLimited(t *testing.T) {
	t.Parallel()
	f, mail := newMailFixture(t, smtptest.Options{})
	shopper := f.user(t, "shopper")
	id := shopper.do("POST /v1/channels", newEmail).is(http.StatusCreated).text("channel_id")
	for range confirmationsPerAddress - 1 {
		shopper.do("PATCH /v1/channels/"+id, `{"enabled":true}`).is(http.StatusOK)
	}
	refused := f.user(t, "other").do("POST /v1/channels", strings.Replace(newEmail, "shopper", "Shopper", 1))
	refused.isProblem(http.StatusTooManyRequests, "to an address")
	if wait, _ := strconv.Atoi(refused.header.Get("Retry-After")); wait < 3000 {
		t.Errorf("Retry-After: %q", refused.header.Get("Retry-After"))
	}
	f.admin(t).do("POST /v1/channels", newEmail).is(http.StatusCreated).has(`{"status":"active"}`)
	if mails := mail.Mails(); len(mails) != confirmationsPerAddress || !strings.HasPrefix(mails[len(mails)-1].Subject, "Confirm") {
		t.Errorf("got %d mails, want %d confirmations", len(mails), confirmationsPerAddress)
	}
}

func TestRefusedAddressMakesNoChannel(t *testing.T) {
	t.Parallel()
	f, _ := newMailFixture(t, smtptest.Options{RecipientCode: 550})
	shopper := f.user(t, "shopper")
	shopper.do("POST /v1/channels", newEmail).isProblem(http.StatusUnprocessableEntity, "550", "spelling")
	if got := shopper.do("GET /v1/channels").is(http.StatusOK).list("channels"); len(got) != 0 {
		t.Errorf("%d channels, want none", len(got))
	}
}
