package polite

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// packers are keyed by a Content-Encoding.
var packers = map[string]func(io.Writer) io.WriteCloser{
	"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
	"x-gzip":  func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
	"Deflate": func(w io.Writer) io.WriteCloser {
		bare, _ := flate.NewWriter(w, flate.BestSpeed)
		return bare
	},
	"zstd": func(w io.Writer) io.WriteCloser {
		packer, _ := zstd.NewWriter(w)
		return packer
	},
}

func pack(encoding, plain string) string {
	var packed bytes.Buffer
	packer := packers[encoding](&packed)
	_, _ = io.WriteString(packer, plain)
	_ = packer.Close()
	return packed.String()
}

func encoded(encoding, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", encoding)
		text(body)(w, r)
	}
}

func TestEncodingsAreDecodedWithinTheLimit(t *testing.T) {
	plain := strings.Repeat("price 19.99 ", 1000)
	for encoding := range packers {
		t.Run(encoding, func(t *testing.T) {
			packed := pack(encoding, plain)
			shop := newShop(t, pages{
				"/fits":  encoded(encoding, packed),
				"/large": encoded(encoding, pack(encoding, plain+"x")),
				"/cut":   encoded(encoding, packed[:len(packed)-6]),
				"/empty": withHeader(http.StatusNotFound, "Content-Encoding", encoding),
			})
			client := New(Options{Rate: 1000, AllowPrivate: true, MaxBody: int64(len(plain))})
			for range decodersPerStore + 1 { // Each answer must give its decoder back.
				if err := get(t, client, shop.URL+"/large"); !errors.Is(err, ErrTooLarge) {
					t.Errorf("a large page gives %v", err)
				}
			}
			if got := mustGet(t, client, Request{URL: shop.URL + "/fits"}); string(got.Body) != plain {
				t.Errorf("got %.40q", got.Body)
			}
			if get(t, client, shop.URL+"/cut") == nil {
				t.Error("a page that breaks off was taken")
			}
			if got := mustGet(t, client, Request{URL: shop.URL + "/empty"}).Status; got != http.StatusNotFound {
				t.Errorf("an empty answer gives %d", got)
			}
		})
	}
}

func TestOddEncodings(t *testing.T) {
	shop := newShop(t, pages{
		"/robots.txt": encoded("br", pack("br", "User-agent: *\nDisallow: /private")),
		"/twice":      encoded("deflate, br", pack("br", pack("deflate", "price"))),
		"/unknown":    encoded("UTF-8", "price"),
	})
	client := quickClient()
	for _, path := range []string{"/twice", "/unknown"} {
		if got := string(mustGet(t, client, Request{URL: shop.URL + path}).Body); got != "price" {
			t.Errorf("%s gives %q", path, got)
		}
	}
	if err := get(t, client, shop.URL+"/private"); !errors.Is(err, ErrDisallowed) {
		t.Errorf("under a packed robots.txt, got %v", err)
	}
}
