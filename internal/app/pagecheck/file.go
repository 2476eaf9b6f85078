package pagecheck

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/link"
)

const gzipMagic = "\x1f\x8b"

func (c *checker) readFile() (extract.Result, error) {
	if c.opts.Render {
		return extract.Result{}, errors.New("--render needs a link: a saved page has nowhere to load its scripts from")
	}
	if c.opts.SourceURL != "" {
		if _, err := link.Parse(c.opts.SourceURL); err != nil {
			return extract.Result{}, fmt.Errorf("--url: %w", err)
		}
	}
	file, err := os.Open(c.opts.Page)
	if err != nil {
		return extract.Result{}, fmt.Errorf("%w: give a saved page, or a link that starts with https://", err)
	}
	defer file.Close()
	body, err := readSavedPage(bufio.NewReader(file))
	if err != nil {
		return extract.Result{}, fmt.Errorf("%s: %w", c.opts.Page, err)
	}
	return c.extract(extract.Page{URL: c.opts.SourceURL, Body: body}), nil
}

// readSavedPage reads a page, gzipped or not.
// It stops one byte past the size limit, which is enough for extract to refuse the page.
func readSavedPage(file *bufio.Reader) ([]byte, error) {
	var content io.Reader = file
	if magic, _ := file.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		unzipped, err := gzip.NewReader(file)
		if err != nil {
			return nil, err
		}
		content = unzipped
	}
	return io.ReadAll(io.LimitReader(content, extract.MaxBody+1))
}
