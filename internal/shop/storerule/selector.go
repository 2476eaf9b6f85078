package storerule

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"regexp"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

const (
	// MaxSelectorLength is the most bytes in a watch's selector.
	MaxSelectorLength = 512
	maxSteps          = 32
)

// Selector is a CSS selector that is matched in one pass over a page. Cascadia matches its
// steps, such as "p.price", but would try every chain of ancestors between them, which on a
// deep page takes exponential time.
type Selector struct {
	text  string
	steps []cascadia.Sel
	// Each mask has a bit for each step: those that begin and end a chain, and those that follow each combinator.
	first, last, descendant, child, next, sibling uint32
}

const (
	escaped   = `\\[[:xdigit:]]{1,6} ?|\\.`
	quoted    = `"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`
	bracketed = `\[(?:` + quoted + `|[^\]"'])*\]`
	arguments = `\((?:` + quoted + `|\([^()]*\)|[^()"'])*\)`
)

var (
	nextStep = regexp.MustCompile(`^\s*([>+~,]?)\s*((?:` + escaped + `|` + bracketed + `|` + arguments + `|[^\s>+~,\\\[(])+)`)
	// cheap matches the parts of a selector that look at neither an element's content nor its ancestors.
	cheap = regexp.MustCompile(escaped + `|` + bracketed +
		`|:(?:first|last|only)-(?:child|of-type)|:nth-(?:last-)?(?:child|of-type)\([\w\s+-]*\)|:not\([\w.#-]+\)`)
)

// ParseSelector reads the selector of a watch. Any user may give one, so it must be short and cheap to match.
func ParseSelector(text string) (*Selector, error) {
	if len(text) > MaxSelectorLength {
		return nil, fmt.Errorf("the selector is %d bytes long and the limit is %d: start it at an id or class near the price", len(text), MaxSelectorLength)
	}
	selector := &Selector{}
	if err := selector.UnmarshalText([]byte(text)); err != nil {
		return nil, err
	}
	if strings.Contains(cheap.ReplaceAllString(text, ""), ":") || strings.Contains(text, "#=") {
		return nil, errors.New("a watch's selector cannot search text or content: of the pseudo-classes, use only those of position, like :nth-child(2), and :not(.class)")
	}
	return selector, nil
}

// UnmarshalText reads the selector of a rule, which may use all that Cascadia knows.
func (s *Selector) UnmarshalText(text []byte) error {
	*s = Selector{text: strings.TrimSpace(string(text))}
	if _, err := cascadia.ParseGroup(s.text); err != nil {
		return fmt.Errorf("%.80q is not a CSS selector (%w): write one like \"#product .price\"", s.text, err)
	}
	after := map[string]*uint32{"": &s.descendant, ">": &s.child, "+": &s.next, "~": &s.sibling, ",": &s.first}
	for rest := "," + s.text; rest != ""; {
		found := nextStep.FindStringSubmatch(rest)
		if found == nil || len(s.steps) == maxSteps {
			return fmt.Errorf("the selector %.80q is too complex: use at most %d steps, and parentheses two deep", s.text, maxSteps)
		}
		step, err := cascadia.Parse(found[2])
		if err != nil {
			return fmt.Errorf("the selector's step %.80q cannot be read: %w", found[2], err)
		}
		*after[found[1]] |= 1 << len(s.steps)
		s.steps, rest = append(s.steps, step), rest[len(found[0]):]
	}
	s.last = s.first>>1 | 1<<(len(s.steps)-1)
	return nil
}

func (s *Selector) String() string { return s.text }

// All yields the elements under root that match, in the page's order. It stops early if ctx ends.
func (s *Selector) All(ctx context.Context, root *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) { s.walk(ctx, root, 0, 0, yield) }
}

// walk is given the steps that a node matched, and those that it or any ancestor did.
func (s *Selector) walk(ctx context.Context, node *html.Node, parent, ancestors uint32, yield func(*html.Node) bool) bool {
	var previous, earlier uint32
	for element := node.FirstChild; element != nil; element = element.NextSibling {
		if element.Type != html.ElementNode {
			continue
		}
		var matched uint32
		open := s.first | ancestors<<1&s.descendant | parent<<1&s.child | previous<<1&s.next | earlier<<1&s.sibling
		for ; open != 0; open &= open - 1 {
			if step := bits.TrailingZeros32(open); s.steps[step].Match(element) {
				matched |= 1 << step
			}
		}
		if ctx.Err() != nil || (matched&s.last != 0 && !yield(element)) || !s.walk(ctx, element, matched, ancestors|matched, yield) {
			return false
		}
		previous, earlier = matched, earlier|matched
	}
	return true
}
