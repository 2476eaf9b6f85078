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
	// maxSteps is the number of bits in a stepSet.
	maxSteps = 32
)

// Selector is a CSS selector that is matched in one pass over a page. Cascadia matches its
// steps, such as "p.price", but would try every chain of ancestors between them, which on a
// deep page takes exponential time.
type Selector struct {
	text  string
	steps []cascadia.Sel
	// first and last are the steps that begin and end a comma-separated chain.
	first, last stepSet
	// These are the steps that follow each combinator: a blank, ">", "+" and "~".
	descendant, child, next, sibling stepSet
}

// stepSet has one bit for each step of a selector. Shifting it left gives the steps that follow.
type stepSet uint32

const (
	escaped   = `\\[[:xdigit:]]{1,6} ?|\\.`
	quoted    = `"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`
	bracketed = `\[(?:` + quoted + `|[^\]"'])*\]`
	arguments = `\((?:` + quoted + `|\([^()]*\)|[^()"'])*\)`
)

var (
	// nextStep matches a combinator and the step after it.
	nextStep = regexp.MustCompile(`^\s*([>+~,]?)\s*` +
		`((?:` + escaped + `|` + bracketed + `|` + arguments + `|[^\s>+~,\\\[(])+)`)
	// cheap matches the parts of a selector that look at neither an element's content nor its ancestors.
	cheap = regexp.MustCompile(escaped + `|` + bracketed +
		`|:(?:first|last|only)-(?:child|of-type)|:nth-(?:last-)?(?:child|of-type)\([\w\s+-]*\)|:not\([\w.#-]+\)`)
)

// ParseSelector reads the selector of a watch. Any user may give one, so it must be short and cheap to match.
func ParseSelector(text string) (*Selector, error) {
	if len(text) > MaxSelectorLength {
		return nil, fmt.Errorf(
			"the selector is %d bytes long and the limit is %d: start it at an id or class near the price",
			len(text), MaxSelectorLength)
	}
	selector := &Selector{}
	if err := selector.UnmarshalText([]byte(text)); err != nil {
		return nil, err
	}
	if strings.Contains(cheap.ReplaceAllString(text, ""), ":") || strings.Contains(text, "#=") {
		return nil, errors.New("a watch's selector cannot search text or content: " +
			"of the pseudo-classes, use only those of position, like :nth-child(2), and :not(.class)")
	}
	return selector, nil
}

// UnmarshalText reads the selector of a rule, which may use all that Cascadia knows.
func (s *Selector) UnmarshalText(text []byte) error {
	*s = Selector{text: strings.TrimSpace(string(text))}
	if _, err := cascadia.ParseGroup(s.text); err != nil {
		return fmt.Errorf("%.80q is not a CSS selector (%w): write one like \"#product .price\"", s.text, err)
	}
	after := map[string]*stepSet{"": &s.descendant, ">": &s.child, "+": &s.next, "~": &s.sibling, ",": &s.first}
	for rest := "," + s.text; rest != ""; {
		found := nextStep.FindStringSubmatch(rest)
		if found == nil || len(s.steps) == maxSteps {
			return fmt.Errorf("the selector %.80q is too complex: use at most %d steps, and parentheses two deep",
				s.text, maxSteps)
		}
		step, err := cascadia.Parse(found[2])
		if err != nil {
			return fmt.Errorf("the selector's step %.80q cannot be read: %w", found[2], err)
		}
		*after[found[1]] |= 1 << len(s.steps)
		s.steps = append(s.steps, step)
		rest = rest[len(found[0]):]
	}
	s.last = s.first>>1 | 1<<(len(s.steps)-1)
	return nil
}

func (s *Selector) String() string { return s.text }

// All yields the elements under root that match, in the page's order. It stops early if ctx ends.
func (s *Selector) All(ctx context.Context, root *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) { s.walk(ctx, root, lineage{}, yield) }
}

// lineage is what the elements above a node's children have matched.
type lineage struct {
	parent    stepSet // The steps that the node itself matched.
	ancestors stepSet // The steps that it or any ancestor matched.
}

// walk yields the matches under a node. It returns false if the search is to stop.
func (s *Selector) walk(ctx context.Context, node *html.Node, above lineage, yield func(*html.Node) bool) bool {
	var previous, earlier stepSet // What the last sibling, and any sibling so far, matched.
	for element := range node.ChildNodes() {
		if element.Type != html.ElementNode {
			continue
		}
		fromAbove := above.ancestors<<1&s.descendant | above.parent<<1&s.child
		fromSiblings := previous<<1&s.next | earlier<<1&s.sibling
		matched := s.match(element, s.first|fromAbove|fromSiblings)
		if ctx.Err() != nil || matched&s.last != 0 && !yield(element) {
			return false
		}
		if !s.walk(ctx, element, lineage{parent: matched, ancestors: above.ancestors | matched}, yield) {
			return false
		}
		previous = matched
		earlier |= matched
	}
	return true
}

// match returns those of the reachable steps that an element matches.
func (s *Selector) match(element *html.Node, reachable stepSet) (matched stepSet) {
	for ; reachable != 0; reachable &= reachable - 1 {
		step := bits.TrailingZeros32(uint32(reachable))
		if s.steps[step].Match(element) {
			matched |= 1 << step
		}
	}
	return matched
}
