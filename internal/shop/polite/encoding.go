package polite

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/pricetide/pricetide/internal/shop/link"
)

// A decoder of br or zstd holds up to 16 MiB outside the spool, where one of gzip holds 32 KiB.
// So only gzip is asked for, and few of the answers that come in another encoding are read at once.
const (
	maxDecoders      = 8
	decodersPerStore = 2
	// maxZstdWindow is the most that RFC 9659 lets a server use.
	maxZstdWindow = 8 << 20
	// maxEncodings allows for a proxy that compresses an answer a second time.
	maxEncodings = 2

	zlibHeaderBytes = 2
)

var decoders = map[string]func(io.Reader) (io.ReadCloser, error){
	"gzip":    openGzip,
	"x-gzip":  openGzip,
	"deflate": openDeflate,
	"br":      openBrotli,
	"zstd":    openZstd,
}

func openGzip(compressed io.Reader) (io.ReadCloser, error) { return gzip.NewReader(compressed) }

func openBrotli(compressed io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(brotli.NewReader(compressed)), nil
}

func openZstd(compressed io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// openDeflate takes the zlib format that the name stands for, and the bare stream that some servers send instead.
func openDeflate(compressed io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(compressed)
	start, _ := buffered.Peek(zlibHeaderBytes) // The first read reports the same error.
	if isZlibHeader(start) {
		return zlib.NewReader(buffered)
	}
	return flate.NewReader(buffered), nil
}

// isZlibHeader applies the test of RFC 1950, section 2.2.
func isZlibHeader(header []byte) bool {
	const (
		methodBits    = 0x0f
		deflateMethod = 8
		checkDivisor  = 31
	)
	if len(header) < zlibHeaderBytes {
		return false
	}
	return header[0]&methodBits == deflateMethod && binary.BigEndian.Uint16(header)%checkDivisor == 0
}

// decode makes a response's body decompress as it is read, as the transport does for gzip.
// Like a browser, it ignores a name that is no encoding, such as "none" or "UTF-8".
func (c *Client) decode(ctx context.Context, response *http.Response) {
	named := strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ","))
	encodings := strings.Fields(strings.ReplaceAll(named, ",", " "))
	encodings = slices.DeleteFunc(encodings, func(name string) bool { return decoders[name] == nil })
	if len(encodings) == 0 {
		return
	}
	store := link.Store(response.Request.URL)
	response.Body = &decodedBody{
		compressed: response.Body,
		encodings:  encodings,
		awaitTurn:  func() (func(), error) { return c.decoders.Acquire(ctx, store, int64(len(encodings))) },
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	response.ContentLength = -1
}

// decodedBody opens its decoders at the first read.
type decodedBody struct {
	compressed io.ReadCloser
	encodings  []string
	awaitTurn  func() (release func(), err error)

	plain   io.Reader
	err     error
	opened  []io.Closer
	release func()
}

func (b *decodedBody) Read(buffer []byte) (int, error) {
	if b.plain == nil && b.err == nil {
		b.plain, b.err = b.open()
	}
	if b.err != nil {
		return 0, b.err
	}
	return b.plain.Read(buffer)
}

func (b *decodedBody) open() (_ io.Reader, err error) {
	buffered := bufio.NewReader(b.compressed)
	if _, err := buffered.Peek(1); err != nil {
		return nil, err // A 304 or a 404 may name an encoding and have no body.
	}
	if len(b.encodings) > maxEncodings {
		return nil, fmt.Errorf("it is compressed %d times over", len(b.encodings))
	}
	b.release, err = b.awaitTurn()
	if err != nil {
		return nil, fmt.Errorf("waiting to decompress it: %w", err)
	}
	var plain io.Reader = buffered
	for _, name := range slices.Backward(b.encodings) {
		decoder, err := decoders[name](plain)
		if err != nil {
			return nil, fmt.Errorf("it is not in the encoding %s that it names: %w", name, err)
		}
		b.opened = append(b.opened, decoder)
		plain = decoder
	}
	return plain, nil
}

func (b *decodedBody) Close() error {
	for _, decoder := range b.opened {
		_ = decoder.Close() // Read has already reported any error.
	}
	if b.release != nil {
		b.release()
	}
	b.opened, b.release = nil, nil
	return b.compressed.Close()
}
