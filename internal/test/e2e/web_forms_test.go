package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
	"github.com/pricetide/pricetide/internal/test/smtptest"
)

func saved(t *testing.T, path string, content []byte) string {
	t.Helper()
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// pushConfig points FCM and APNs at a local service, with keys made for the test.
func pushConfig(t *testing.T, service string) string {
	t.Helper()
	encode := func(key any, err error) []byte {
		must(t, err)
		der, err := x509.MarshalPKCS8PrivateKey(key)
		must(t, err)
		return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	}
	account, err := json.Marshal(map[string]string{
		"project_id": "prices", "client_email": "sender@example.com", "token_uri": service + "/token",
		"private_key": string(encode(rsa.GenerateKey(rand.Reader, 2048))),
	})
	must(t, err)
	dir := t.TempDir()
	return fmt.Sprintf("fcm: {endpoint: %[1]q, credentials_file: %[2]q}\napns: {endpoint: %[1]q, key_file: %[3]q, key_id: K, team_id: T, topic: app}\n",
		service, saved(t, filepath.Join(dir, "account.json"), account),
		saved(t, filepath.Join(dir, "key.p8"), encode(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
}

func TestWebPageAddsChannelsAndImportsAFile(t *testing.T) {
	skipOnCluster(t, "the page's forms")
	t.Parallel()
	var pushes transcript
	service := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(&pushes, "%s %s %s\n", r.URL.Path, r.Header.Get("Authorization"), body)
		_, _ = io.WriteString(w, `{"access_token":"granted","expires_in":3600}`)
	}))
	mail := smtptest.Start(t, smtptest.Options{})
	s := startStack(t, hasty+pushConfig(t, service)+fmt.Sprintf("smtp: {host: %s, port: %d, from: alerts@example.com}", mail.Host, mail.Port))
	s.run("user", "add", "shopper")
	page := openTab(t)
	page.do(chromedp.Navigate(s.run("user", "link", "shopper")))
	page.click("nav [href='#/settings']")

	const row = "main section .list li"
	choose := func(kind string) {
		page.see(".segments", kind)
		page.evaluate(fmt.Sprintf(`[...document.querySelectorAll(".segments button")].find((b) => b.innerText === %q).click()`, kind))
		page.see(".segments [aria-pressed=true]", kind)
	}
	testAndDelete := func(shown ...string) {
		page.see(row, append(shown, "Active")...)
		page.click(row + " button")
		page.see(row, "The test was sent")
		page.evaluate("window.confirm = () => true")
		page.click(row + " button.danger")
		page.see("main", "You have no channel")
	}

	choose("ntfy")
	page.write("[name=token]", "tk_secret")
	page.write("[name=url]", service+kb.Enter)
	page.see("[role=alert]", "must end in a topic")
	page.write("[name=url]", "/deals"+kb.Enter)
	testAndDelete("ntfy", service+"/deals")

	choose("Android app")
	page.write("[name=token]", " device:1 "+kb.Enter)
	testAndDelete("Android app", "device:1")

	choose("Apple app")
	page.write("[name=token]", "0a1bz"+kb.Enter)
	page.see("[role=alert]", "hexadecimal")
	page.write("[name=token]", kb.Backspace+kb.Enter)
	testAndDelete("Apple app", "0a1b")
	for _, want := range []string{`/ Bearer tk_secret {"topic":"deals"`, `messages:send Bearer granted {"message":{"token":"device:1"`, "/3/device/0a1b bearer "} {
		if !strings.Contains(pushes.String(), want) {
			t.Errorf("no request has %q among:\n%s", want, pushes.String())
		}
	}

	choose("Email")
	page.write("[name=address]", "shopper@example.com"+kb.Enter)
	page.see(row, "shopper@example.com", "Unconfirmed")
	page.click(row + " button")
	page.see(row, "A confirmation email is on its way")
	page.do(chromedp.Navigate(regexp.MustCompile(`http\S+`).FindString(mail.Mails()[0].Body)))
	page.click("button")
	page.see("body", "onfirmed")
	page.do(chromedp.Navigate("http://" + s.address + "/#/settings"))
	testAndDelete("Email")
	if mails := mail.Mails(); len(mails) != 3 || mails[2].Subject != "A test from pricetide" {
		t.Errorf("got %v, want two confirmations and a test", mails)
	}

	store := &fakeshop.Shop{}
	store.Put("/p", fakeshop.Product{Title: "Kettle", Price: "120.00", Currency: "USD"})
	link, file := serve(t, store), filepath.Join(t.TempDir(), "list.csv")
	write := func(target string) {
		saved(t, file, fmt.Appendf(nil, "url,target_price\r\n%[1]s/p,99.50\r\n%[1]s/q,%[2]s\r\n", link, target))
	}
	upload := func() {
		page.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}))
		page.click("button.primary")
	}
	page.click("[href='#/import']")
	page.see("h1", "Import a list")
	write("cheap")
	upload()
	page.see("main", "1 added, 0 already watched, 1 refused")

	// The browser will not read a file that was mended after it was chosen.
	write("5")
	page.click("button.primary")
	page.see("[role=alert]", "Choose it again")
	upload()
	page.see("main", "1 added, 1 already watched, 0 refused")
	page.click("nav [href='#/']")
	page.see("main", "Kettle", "Target $99.50")
}
