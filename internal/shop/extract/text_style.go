package extract

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"
)

// classStyles holds what the page's own style sheets say of single classes.
type classStyles map[string]cue

// read takes the rules for single classes that hold everywhere. Those under @media and the like are passed over.
func (s classStyles) read(sheet string) {
	for depth := 0; ; {
		before, rest, opened := strings.Cut(sheet, "{")
		if !opened {
			return
		}
		depth = max(depth-strings.Count(before, "}"), 0)
		selectors := strings.TrimSpace(before[strings.LastIndexByte(before, '}')+1:])
		if end := strings.LastIndex(selectors, "*/"); end >= 0 {
			selectors = selectors[end+len("*/"):]
		}
		if depth == 0 && strings.Contains(selectors, ".") {
			s.readRule(selectors, rest)
		}
		sheet = rest
		depth++
	}
}

// readRule records the rule whose declarations start rest, for each selector that is a single class.
func (s classStyles) readRule(selectors, rest string) {
	var look cue
	for selector := range strings.SplitSeq(clip(selectors), ",") {
		tag, class, found := strings.Cut(strings.TrimSpace(selector), ".")
		if !found || strings.ContainsAny(class, " .:>[+~") || strings.ContainsAny(tag, " #:>[+~") {
			continue
		}
		if look == 0 {
			declarations, _, _ := strings.Cut(clip(rest), "}")
			look = styleCues(declarations)
			if look == 0 {
				return
			}
		}
		s[class] |= look
	}
}

// styleCues returns what CSS declarations say: hidden, struck through or large.
func styleCues(declarations string) (look cue) {
	for declaration := range strings.SplitSeq(strings.ToLower(declarations), ";") {
		property, value, _ := strings.Cut(declaration, ":")
		value = strings.TrimSpace(value)
		switch strings.TrimSpace(property) {
		case "display", "visibility":
			if strings.HasPrefix(value, "none") || strings.HasPrefix(value, "hidden") {
				look |= cueHidden
			}
		case "text-decoration", "text-decoration-line":
			if strings.Contains(value, "line-through") {
				look |= cueStruck
			}
		case "font-size":
			if isLargeType(value) {
				look |= cueLarge
			}
		}
	}
	return look
}

func isLargeType(size string) bool {
	number, _ := strconv.ParseFloat(strings.TrimRight(size, "pxremt"), 64)
	return number >= largeTypePixels || strings.HasSuffix(size, "em") && number >= largeTypeEms
}

// cuesOf returns what an element's own tag, names and style say.
func (l *layout) cuesOf(b *box) cue {
	if b.hasOwn {
		return b.own
	}
	b.own, b.hasOwn = cuesOfTag(b.node.DataAtom), true
	if b.node.DataAtom == 0 {
		b.own |= l.cuesOfNames(b.node.Data)
	}
	for _, a := range b.node.Attr {
		switch {
		case a.Key == "class", a.Key == "id", a.Key == "itemprop", isTestName(a.Key):
			b.own |= l.cuesOfNames(clip(a.Val))
		case a.Key == "style":
			b.own |= styleCues(clip(a.Val))
		case strings.HasSuffix(a.Key, "-strike") && a.Val == "true":
			b.own |= cueStruck
		case a.Key == "hidden":
			b.own |= cueHidden
		case a.Key == "data-price", a.Key == "data-product-price":
			b.own |= cuePrice
		}
	}
	return b.own
}

// isTestName reports whether an attribute names its element for automated tests, as data-testid does.
func isTestName(key string) bool {
	name, isData := strings.CutPrefix(key, "data-")
	if !isData {
		return false
	}
	switch name {
	case "hook", "cy", "price-type", "component":
		return true
	}
	return hasAnyPrefix(name, "test", "auto", "qa")
}

func cuesOfTag(tag atom.Atom) cue {
	switch tag {
	case atom.Del, atom.S, atom.Strike:
		return cueStruck
	case atom.Ins:
		return cueCurrent
	case atom.H1, atom.H2, atom.H3, atom.Big, atom.Strong, atom.B:
		return cueLarge
	case atom.Sup:
		return cueCents
	case atom.Small:
		return cueSmall
	case atom.Header, atom.Footer, atom.Nav, atom.Dialog:
		return cueBoilerplate
	case atom.Select, atom.Label:
		return cueChoice
	default:
		return 0
	}
}

// cuesOfNames returns the cues of a list of class names, or of an id.
func (l *layout) cuesOfNames(names string) cue {
	found, known := l.cuesByNames[names]
	if known {
		return found
	}
	shownWhenWide := false
	for name := range strings.FieldsSeq(names) {
		switch name {
		case "hidden", "hide", "d-none", "is-hidden", "u-hidden", "invisible", "ng-hide", "display-none":
			found |= cueHidden
		case "text-xl", "text-2xl", "text-3xl", "text-4xl", "h1", "h2", "h3", "large", "big":
			found |= cueLarge
		case "text-xs", "small", "text-muted":
			found |= cueSmall
		default:
			shownWhenWide = shownWhenWide || showsWhenWide(name)
			if !isState(name) {
				found |= nameCues.in(nameWords(name))
			}
		}
		found |= l.styles[name]
	}
	if shownWhenWide {
		found &^= cueHidden
	}
	l.cuesByNames[names] = found
	return found
}

// showsWhenWide reports whether a utility class undoes hiding on a large screen, as md:block and d-lg-flex do.
func showsWhenWide(class string) bool {
	isResponsive := strings.Contains(class, ":") || strings.HasPrefix(class, "d-")
	return isResponsive && hasAnySuffix(class, "block", "flex", "grid", "inline")
}

// isState reports whether a class says what an element has or might become, and not what it is.
func isState(class string) bool {
	if strings.HasPrefix(class, "with-") && !hasAnySuffix(class, "tax", "vat") {
		return true
	}
	return hasAnyPrefix(class, "has-", "font-", "no-", "not-") ||
		strings.ContainsAny(class, ":[") || strings.Contains(class, "-has-") || strings.Contains(class, "--no-")
}
