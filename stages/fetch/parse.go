package fetch

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/pricetide/pricetide/internal/base/quota"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/spool"
)

const (
	// smallReading is the memory of the largest page that counts as small. Most real pages take less.
	smallReading = 16 << 20
	// leastReading keeps tiny pages from being parsed by the hundred.
	leastReading = 2 << 20
	// largeReadings is the memory of all other pages together. One that needs more is read alone.
	largeReadings = 64 << 20
	// usualGrowth is how many times its size a page is taken to need until it has been measured.
	usualGrowth = 16
	// maxParallel is the most cores that parsing is given memory for.
	maxParallel = 4
)

// parser bounds the memory of the pages being parsed. Small pages have a queue of
// their own, and so never wait for large ones. In both, users take turns.
type parser struct{ small, large *quota.Queue }

func newParser() parser {
	share := int64(min(runtime.GOMAXPROCS(0), maxParallel)) * smallReading
	return parser{
		small: quota.NewQueue(share+smallReading, share),
		large: quota.NewQueue(largeReadings, largeReadings),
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

// parse waits until there is memory for a page, and has it used.
func (p parser) parse(ctx context.Context, request parseRequest) error {
	guess := max(request.body.Size()*usualGrowth, leastReading)
	needed, err := p.parseWithin(ctx, request, guess)
	if err == nil && needed > 0 {
		_, err = p.parseWithin(ctx, request, needed)
	}
	return err
}

// parseWithin leaves a page unused if it needs more memory than given, and then says how much.
func (p parser) parseWithin(ctx context.Context, request parseRequest, memory int64) (needed int64, err error) {
	queue := p.small
	if memory > smallReading {
		queue = p.large
	}
	release, err := queue.Acquire(ctx, request.user, memory)
	if err != nil {
		return 0, spool.ErrNoRoom
	}
	defer release()
	defer collectAfter(memory)
	return request.useWithin(memory)
}

func (r parseRequest) useWithin(memory int64) (needed int64, err error) {
	r.page.Body, err = r.body.Bytes()
	if err != nil {
		return 0, fmt.Errorf("reading the page back from its temporary file: %w", err)
	}
	reader := extract.NewReader(r.page)
	if reader.Memory() > memory && memory < largeReadings {
		return reader.Memory(), nil
	}
	collectAfter(memory) // Measuring leaves several times the size of the page's longest text.
	r.use(reader, r.page.Body)
	return 0, nil
}

// collectAfter frees what a step left behind if that may be much. The collector
// would otherwise let the heap grow to twice the step's peak before it ran again.
func collectAfter(memory int64) {
	if memory > largeReadings*3/4 {
		debug.FreeOSMemory()
	}
}
