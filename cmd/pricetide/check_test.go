package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const (
	checkedPage = `<title>Fan</title><meta property="product:price:amount" content="18.5"><p>$18.50</p>`
	checkedJSON = `{"status":"priced","price":18.50,"currency":"CAD","in_stock":null,"title":"Fan",`
)

func fileToCheck(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCheck(t *testing.T) {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			_, _ = io.WriteString(w, "User-agent: *\nDisallow: /closed\n")
			return
		}
		if code, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			w.WriteHeader(code)
		}
		_, _ = io.WriteString(w, checkedPage)
	}))
	defer shop.Close()

	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zipper, checkedPage)
	_ = zipper.Close()
	plain, local := fileToCheck(t, []byte(checkedPage)), fileToCheck(t, []byte("fetch: {allow_private: true, rate: 100}"))
	const origin = "https://shop.example.ca/fan"
	ruled := fileToCheck(t, []byte(checkedPage+"<footer><i>$7</i></footer>"))
	withRule := fileToCheck(t, []byte("fetch: {store_rules: "+fileToCheck(t, []byte("{stores: [shop.example.ca], price: i}"))+"}"))

	for name, test := range map[string]struct {
		command       checkCommand
		want, wantErr string
	}{
		"file":         {command: checkCommand{Page: plain, URL: origin, JSON: true}, want: checkedJSON},
		"gzipped file": {command: checkCommand{Page: fileToCheck(t, zipped.Bytes()), URL: origin, JSON: true}, want: checkedJSON},
		"empty file":   {command: checkCommand{Page: fileToCheck(t, nil), JSON: true}, want: `"price":null,"currency":null`},
		"link":         {command: checkCommand{Page: shop.URL + "/fan", Config: local}, want: "18.50 USD\nSource  OpenGraph"},
		"candidates":   {command: checkCommand{Page: plain, URL: origin}, want: "*  18.50 CAD  price"},
		"selector":     {command: checkCommand{Page: ruled, URL: origin, Selector: "i", JSON: true}, want: `"price":7.00`},
		"bad selector": {command: checkCommand{Page: ruled, Selector: "i["}, wantErr: "--selector"},
		"store rule":   {command: checkCommand{Page: ruled, URL: origin, Config: withRule, JSON: true}, want: `"price":7.00`},
		"no rules":     {command: checkCommand{Page: ruled, URL: origin, Config: withRule, NoRules: true, JSON: true}, want: checkedJSON},
		"404":          {command: checkCommand{Page: shop.URL + "/404", Config: local}, want: "gone"},
		"429":          {command: checkCommand{Page: shop.URL + "/429", Config: local}, want: "blocked"},
		"robots.txt":   {command: checkCommand{Page: shop.URL + "/closed", Config: local}, want: "disallowed"},
		"private link": {command: checkCommand{Page: shop.URL + "/fan"}, wantErr: "allow_private"},
		"missing file": {command: checkCommand{Page: plain + ".html"}, wantErr: "give a saved page"},
		"cut gzip":     {command: checkCommand{Page: fileToCheck(t, zipped.Bytes()[:30])}, wantErr: "unexpected EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			err := test.command.run(t.Context(), &out)
			if (err != nil) != (test.wantErr != "") || err != nil && !strings.Contains(err.Error(), test.wantErr) {
				t.Fatalf("got error %v, want %q", err, test.wantErr)
			}
			if !strings.Contains(out.String(), test.want) {
				t.Errorf("got %s, want %s", &out, test.want)
			}
		})
	}
}
