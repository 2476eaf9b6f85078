package polite

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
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
	// maxEncodings allows for a proxy that packs an answer a second time.
	maxEncodings = 2
)

var decoders = map[string]func(io.Reader) (io.ReadCloser, error){
	"gzip": openGzip, "x-gzip": openGzip, "deflate": openDeflate, "br": openBrotli, "zstd": openZstd,
}

func openGzip(packed io.Reader) (io.ReadCloser, error) { return gzip.NewReader(packed) }

func openBrotli(packed io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(brotli.NewReader(packed)), nil
}

func openZstd(packed io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// openDeflate takes the zlib format that the name stands for, and the bare stream that some servers send instead.
func openDeflate(packed io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(packed)
	start, _ := buffered.Peek(2) // An error comes again with the first read.
	if len(start) == 2 && start[0]&0x0f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0 {
		return zlib.NewReader(buffered)
	}
	return flate.NewReader(buffered), nil
}

// decode makes a response's body plain, as the transport does for gzip.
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
		packed:    response.Body,
		encodings: encodings,
		awaitTurn: func() (func(), error) { return c.decoders.Acquire(ctx, store, int64(len(encodings))) },
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	response.ContentLength = -1
}

// decodedBody opens its decoders at the first read.
type decodedBody struct {
	packed    io.ReadCloser
	encodings []string
	awaitTurn func() (release func(), err error)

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
	buffered := bufio.NewReader(b.packed)
	if _, err := buffered.Peek(1); err != nil {
		return nil, err // A 304 or a 404 may name an encoding and have no body.
	}
	if len(b.encodings) > maxEncodings {
		return nil, fmt.Errorf("it is compressed %d times over", len(b.encodings))
	}
	if b.release, err = b.awaitTurn(); err != nil {
		return nil, fmt.Errorf("waiting to decompress it: %w", err)
	}
	var plain io.Reader = buffered
	for _, name := range slices.Backward(b.encodings) {
		decoder, err := decoders[name](plain)
		if err != nil {
			return nil, fmt.Errorf("it is not in the encoding %s that it names: %w", name, err)
		}
		b.opened, plain = append(b.opened, decoder), decoder
	}
	return plain, nil
}

func (b *decodedBody) Close() error {
	for _, decoder := range b.opened {
		_ = decoder.Close() // Its errors are those of reading.
	}
	if b.release != nil {
		b.release()
	}
	b.opened, b.release = nil, nil
	return b.packed.Close()
}
