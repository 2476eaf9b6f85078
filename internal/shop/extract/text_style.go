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
		sheet, depth = rest, depth+1
	}
}

func (s classStyles) readRule(selectors, rest string) {
	var look cue
	for selector := range strings.SplitSeq(clip(selectors), ",") {
		tag, class, found := strings.Cut(strings.TrimSpace(selector), ".")
		if !found || strings.ContainsAny(class, " .:>[+~") || strings.ContainsAny(tag, " #:>[+~") {
			continue
		}
		if look == 0 {
			declarations, _, _ := strings.Cut(clip(rest), "}")
			if look = lookOf(declarations); look == 0 {
				return
			}
		}
		s[class] |= look
	}
}

// lookOf reads CSS declarations.
func lookOf(declarations string) (look cue) {
	for declaration := range strings.SplitSeq(strings.ToLower(declarations), ";") {
		property, value, _ := strings.Cut(declaration, ":")
		switch value = strings.TrimSpace(value); strings.TrimSpace(property) {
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
	return number >= 20 || strings.HasSuffix(size, "em") && number >= 1.25
}

// cuesOf gives what an element's own tag, names and style say.
func (l *layout) cuesOf(b *box) cue {
	if b.styled {
		return b.own
	}
	b.own, b.styled = cuesOfTag(b.node.DataAtom), true
	if b.node.DataAtom == 0 {
		b.own |= l.cuesOfNames(b.node.Data)
	}
	for _, a := range b.node.Attr {
		switch {
		case a.Key == "class", a.Key == "id", a.Key == "itemprop", isTestName(a.Key):
			b.own |= l.cuesOfNames(clip(a.Val))
		case a.Key == "style":
			b.own |= lookOf(clip(a.Val))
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

func isTestName(key string) bool {
	name, ok := strings.CutPrefix(key, "data-")
	return ok && (strings.HasPrefix(name, "test") || strings.HasPrefix(name, "auto") || strings.HasPrefix(name, "qa") ||
		name == "hook" || name == "cy" || name == "price-type" || name == "component")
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
		return cueChrome
	case atom.Select, atom.Label:
		return cueChoice
	default:
		return 0
	}
}

func (l *layout) cuesOfNames(names string) cue {
	found, known := l.named[names]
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
	l.named[names] = found
	return found
}

// showsWhenWide knows the utility classes that undo hiding on a large screen, such as md:block and d-lg-flex.
func showsWhenWide(class string) bool {
	return (strings.Contains(class, ":") || strings.HasPrefix(class, "d-")) &&
		(strings.HasSuffix(class, "block") || strings.HasSuffix(class, "flex") || strings.HasSuffix(class, "grid") || strings.HasSuffix(class, "inline"))
}

// isState knows the classes that say what an element has or might become, and not what it is.
func isState(class string) bool {
	return strings.HasPrefix(class, "has-") || strings.HasPrefix(class, "font-") || strings.ContainsAny(class, ":[") ||
		strings.Contains(class, "-has-") || strings.Contains(class, "--no-") || strings.HasPrefix(class, "no-") ||
		strings.HasPrefix(class, "not-") || strings.HasPrefix(class, "with-") && !strings.HasSuffix(class, "tax") && !strings.HasSuffix(class, "vat")
}
