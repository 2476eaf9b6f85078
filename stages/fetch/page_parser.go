package fetch

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/pricetide/pricetide/internal/base/quota"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/spool"
)

const (
	// smallPageMemory is the most memory that a page may need and still count as small. Most real pages need less.
	smallPageMemory = 16 << 20
	// minPageMemory is the least that a page is charged, which keeps tiny pages from being parsed by the hundred.
	minPageMemory = 2 << 20
	// largePagesMemory is for all large pages together. A page that needs more is parsed alone.
	largePagesMemory = 64 << 20
	// memoryPerByte estimates a page's need from its size, until the need has been measured.
	memoryPerByte = 16
	// maxParallel is the most cores that parsing is given memory for.
	maxParallel = 4
)

// parser bounds the memory of the pages being parsed. Small pages have a queue of
// their own, and so never wait for large ones. In both, users take turns.
type parser struct{ small, large *quota.Queue }

func newParser() parser {
	share := int64(min(runtime.GOMAXPROCS(0), maxParallel)) * smallPageMemory
	return parser{
		small: quota.NewQueue(share+smallPageMemory, share),
		large: quota.NewQueue(largePagesMemory, largePagesMemory),
	}
}

// parseRequest is a page whose Body is still in the spool.
type parseRequest struct {
	user string
	page extract.Page
	body *spool.Body
	// use gets the page once it is in memory. It must keep neither the Reader nor the body.
	use func(reader *extract.Reader, body []byte)
}

// parse waits until there is memory for a page, and then calls request.use.
// It tries first with an estimate, and again with the measured need if the estimate was too small.
func (p parser) parse(ctx context.Context, request parseRequest) error {
	estimate := max(request.body.Size()*memoryPerByte, minPageMemory)
	err := p.parseWithin(ctx, request, estimate)
	if tooSmall, ok := errors.AsType[*needsMemoryError](err); ok {
		return p.parseWithin(ctx, request, tooSmall.needed)
	}
	return err
}

// needsMemoryError says that a page was not parsed, because it needs more memory than was reserved for it.
type needsMemoryError struct{ needed int64 }

func (e *needsMemoryError) Error() string {
	return fmt.Sprintf("parsing the page needs %d bytes", e.needed)
}

// parseWithin reserves memory and parses a page in it.
func (p parser) parseWithin(ctx context.Context, request parseRequest, memory int64) error {
	queue := p.small
	if memory > smallPageMemory {
		queue = p.large
	}
	release, err := queue.Acquire(ctx, request.user, memory)
	if err != nil {
		return spool.ErrNoRoom
	}
	defer release()
	defer freeMemoryIfLarge(memory)
	return request.useWithin(memory)
}

func (r parseRequest) useWithin(memory int64) error {
	body, err := r.body.Bytes()
	if err != nil {
		return fmt.Errorf("reading the page back from its temporary file: %w", err)
	}
	r.page.Body = body
	reader := extract.NewReader(r.page)
	if reader.Memory() > memory && memory < largePagesMemory {
		return &needsMemoryError{needed: reader.Memory()}
	}
	freeMemoryIfLarge(memory) // Measuring leaves garbage of several times the page's longest text.
	r.use(reader, r.page.Body)
	return nil
}

// freeMemoryIfLarge collects the garbage of a step that may have used much memory. The collector
// would otherwise let the heap grow to twice the step's peak before it ran again.
func freeMemoryIfLarge(memory int64) {
	if memory > largePagesMemory*3/4 {
		debug.FreeOSMemory()
	}
}
