package channel

import (
	"crypto/x509"
	"errors"
	"net/http/httptest"
	"net/textproto"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/smtptest"
	"github.com/pricetide/pricetide/schemas"
)

var shopper = &schemas.Channel{Kind: schemas.ChannelKind_CHANNEL_KIND_EMAIL, Address: "shopper@example.com"}

func configFor(server *smtptest.Server) config.SMTP {
	return config.SMTP{Host: server.Host, Port: server.Port, From: "pricetide <alerts@example.org>"}
}

func TestEmailSaysWhatDroppedAndKeepsShopTextOutOfHeaders(t *testing.T) {
	server := smtptest.Start(t, smtptest.Options{})
	message := drop()
	message.Alerts[0].Item.Title = "Lüfter\r\nBcc: other@example.com"
	got := New(Options{SMTP: configFor(server)}).Send(t.Context(), shopper, message, func() error { return nil })
	if got != sent() || len(server.Mails()) != 1 {
		t.Fatalf("got %+v and %d mails", got, len(server.Mails()))
	}
	mail := server.Mails()[0]
	const subject = "Lüfter Bcc: other@example.com dropped from €2,199.00 to €1,849.90"
	if mail.Subject != subject || mail.Header.Get("Bcc") != "" || mail.Header.Get("Message-Id") != "<77@example.org>" {
		t.Errorf("got subject %q and headers %v", mail.Subject, mail.Header)
	}
	if mail.Greeting != "example.org" || mail.From != "alerts@example.org" || len(mail.To) != 1 || mail.To[0] != shopper.GetAddress() {
		t.Errorf("got %s with an envelope from %s to %v", mail.Greeting, mail.From, mail.To)
	}
	for _, want := range []string{subject, "target is €1,900.00", "Sold by Outlet", "https://shop.example/fan"} {
		if !strings.Contains(mail.Body, want) {
			t.Errorf("the body lacks %q:\n%s", want, mail.Body)
		}
	}
}

func TestEmailKeepsShopTextOutOfMarkup(t *testing.T) {
	server := smtptest.Start(t, smtptest.Options{})
	message := drop()
	item := message.GetAlerts()[0].GetItem()
	item.Title, item.Url = "<img src=x> =?utf-8?q?=0D=0A?=", "javascript:alert(1)"
	sender := New(Options{SMTP: configFor(server), PublicURL: "https://prices.example"})
	if got := sender.Send(t.Context(), shopper, message, func() error { return nil }); got != sent() {
		t.Fatalf("got %+v", got)
	}
	mail := server.Mails()[0]
	if strings.Contains(mail.HTML, "<img") || strings.Contains(mail.HTML+mail.Body, "javascript") || strings.Contains(mail.Subject, "\n") {
		t.Errorf("shop text got through: %q\n%s", mail.Subject, mail.HTML)
	}
	for _, want := range []string{"&lt;img src=x&gt;", `href="https://prices.example/#/items/3"`, "€349.10 less (15%)"} {
		if !strings.Contains(mail.HTML, want) {
			t.Errorf("the HTML lacks %q:\n%s", want, mail.HTML)
		}
	}
}

func TestOnlyARefusedAddressIsGoneAndTheOperatorsFaultsAreRetried(t *testing.T) {
	gone, fails, retried := Result{Result: resultFailed, Gone: true}, Result{Result: resultFailed}, Result{Result: resultRetry}
	for reply, want := range map[textproto.Error]Result{
		{Code: 550, Msg: "5.1.1 User unknown in relay recipient table"}: gone,
		{Code: 553, Msg: "no such mailbox"}:                             gone,
		{Code: 450, Msg: "4.2.0 greylisted"}:                            retried,
		{Code: 530, Msg: "log in first"}:                                retried,
		{Code: 552, Msg: "over quota"}:                                  fails,
		{Code: 554, Msg: "5.7.1 client host rejected"}:                  fails,
		{Code: 554, Msg: "5.7.1 Relay access denied"}:                   retried,
		{Code: 550, Msg: "relay not permitted"}:                         retried,
		{Code: 553, Msg: "5.1.8 domain not found"}:                      retried,
	} {
		if got := recipientResult(t.Context(), &reply); got.Gone != want.Gone || got.Result != want.Result {
			t.Errorf("%v: got %+v", reply, got)
		}
	}
}

func TestAMisspeltTLSModeIsRefused(t *testing.T) {
	if err := New(Options{SMTP: config.SMTP{TLS: "start-tls"}}).Check(); err == nil || !strings.Contains(err.Error(), "smtp.tls") {
		t.Errorf("got %v", err)
	}
}

func TestEmailOutcomes(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	secure, roots := certified.TLS.Clone(), x509.NewCertPool()
	secure.NextProtos = nil
	roots.AddCert(certified.Certificate())

	type options = smtptest.Options
	for name, test := range map[string]struct {
		server         options
		tls, password  string
		distrust       bool
		commitErr      error
		want           schemas.Result
		commits, mails int
	}{
		"STARTTLS":          {server: options{TLS: secure}, tls: tlsStart, want: resultSent, commits: 1, mails: 1},
		"STARTTLS by auto":  {server: options{TLS: secure}, want: resultSent, commits: 1, mails: 1},
		"implicit TLS":      {server: options{TLS: secure, Implicit: true}, tls: tlsImplicit, want: resultSent, commits: 1, mails: 1},
		"no TLS":            {tls: tlsNone, want: resultSent, commits: 1, mails: 1},
		"STARTTLS missing":  {tls: tlsStart, want: resultRetry},
		"untrusted server":  {server: options{TLS: secure}, distrust: true, want: resultRetry},
		"wrong password":    {password: "-old", want: resultRetry},
		"sender refused":    {server: options{SenderCode: 553}, want: resultRetry},
		"greylisted":        {server: options{RecipientCode: 451}, want: resultRetry},
		"no such mailbox":   {server: options{RecipientCode: 550}, want: resultFailed},
		"throttled":         {server: options{DataCode: 454}, want: resultRetry, commits: 1},
		"content refused":   {server: options{DataCode: 554}, want: resultFailed, commits: 1},
		"commit fails":      {commitErr: errors.New("down"), want: resultRetry, commits: 1},
		"cut after the dot": {server: options{HangUp: true}, want: resultUnknown, commits: 1, mails: 1},
	} {
		t.Run(name, func(t *testing.T) {
			test.server.Username, test.server.Password = "sender", "sesame"
			server := smtptest.Start(t, test.server)
			driver := &email{server: mailServer(configFor(server)), roots: roots}
			driver.server.Username, driver.server.Password, driver.server.TLS = "sender", config.Secret("sesame"+test.password), test.tls
			if test.distrust {
				driver.roots = x509.NewCertPool()
			}
			commits := 0
			got := driver.send(t.Context(), shopper, drop(), func() error { commits++; return test.commitErr })
			if got.Result != test.want || got.Gone != (test.server.RecipientCode == 550) || commits != test.commits || len(server.Mails()) != test.mails {
				t.Errorf("got %+v, %d commits and %d mails", got, commits, len(server.Mails()))
			}
			if strings.Contains(got.Cause, "@") || strings.Contains(got.Cause, "sesame") || strings.Contains(got.Cause, server.Host) {
				t.Errorf("the cause reveals too much: %s", got.Cause)
			}
		})
	}
}

func TestValidate(t *testing.T) {
	const hook, mail = schemas.ChannelKind_CHANNEL_KIND_WEBHOOK, schemas.ChannelKind_CHANNEL_KIND_EMAIL
	sender := New(Options{SMTP: config.SMTP{Host: "localhost"}})
	for _, test := range []struct {
		kind    schemas.ChannelKind
		address string
		valid   bool
	}{
		{mail, "shopper@example.com", true},
		{mail, "Shopper <shopper@example.com>", false},
		{mail, "a@example.com, b@example.com", false},
		{mail, "a@example.com\r\nBcc: b@example.com", false},
		{hook, "https://example.com/hook", true},
		{hook, "http://127.0.0.1/hook", false},
		{hook, "ftp://example.com/hook", false},
		{0, "shopper@example.com", false},
	} {
		if err := sender.Validate(test.kind, test.address); (err == nil) != test.valid {
			t.Errorf("%v %q: got %v", test.kind, test.address, err)
		}
	}
	if err := New(Options{}).Validate(mail, "shopper@example.com"); !errors.Is(err, errNoSMTP) {
		t.Errorf("without a mail server: got %v", err)
	}
}
