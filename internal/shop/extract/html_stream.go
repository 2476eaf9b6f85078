package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A server that streams a page first sends a slot for each slow part. It sends the part at the end,
// hidden, with a script that moves it into the slot. This file does that script's work.

// maxSlotDepth keeps parts within parts from nesting without end.
const maxSlotDepth = maxUnclosed

// lateParts holds the parts that are not yet in place, by the id of their slot.
type lateParts struct {
	bySlot  map[string]*html.Node
	waiting map[*html.Node]bool
}

// placeLateParts moves each streamed part to where a browser would show it. One without a slot stays hidden.
func placeLateParts(root *html.Node) {
	parts := lateParts{bySlot: map[string]*html.Node{}, waiting: map[*html.Node]bool{}}
	for node := range root.Descendants() {
		for _, slot := range slotsFor(node) {
			parts.bySlot[slot] = node
			parts.waiting[node] = true
		}
	}
	if len(parts.waiting) > 0 {
		parts.fillSlots(root, 0)
	}
}

// slotsFor returns the ids that the slot of a streamed part may have, or none for any other node.
func slotsFor(node *html.Node) []string {
	if node.Type != html.ElementNode || node.FirstChild == nil {
		return nil
	}
	if node.DataAtom == atom.Template && node.Parent.Data == "turbo-stream" {
		action, target := attribute(node.Parent, "action"), attribute(node.Parent, "target")
		if target != "" && (action == "replace" || action == "update") {
			return []string{target}
		}
	}
	id := attribute(node, "id")
	if id == "" {
		return nil
	}
	_, hidden := lookUp(node, "hidden")
	prefix, number, isReact := strings.Cut(id, "S:")
	switch {
	case isReact && (hidden || node.Parent.DataAtom == atom.Table):
		return []string{prefix + "B:" + number, prefix + "P:" + number}
	case node.DataAtom == atom.Template && !strings.HasPrefix(id, "pl-") && !strings.Contains(id, ":"):
		return []string{"pl-" + id} // SolidJS.
	case strings.HasPrefix(id, "af") && styleCues(attribute(node, "style")).has(cueHidden):
		return []string{"afph" + id[len("af"):]} // Marko.
	}
	return nil
}

// fillSlots moves the waiting parts into their slots under parent. It never enters a waiting part, so a part cannot
// be moved into itself.
func (p lateParts) fillSlots(parent *html.Node, depth int) {
	for node := parent.FirstChild; node != nil; node = node.NextSibling {
		if node.Type != html.ElementNode || p.waiting[node] {
			continue
		}
		if part := p.bySlot[attribute(node, "id")]; p.waiting[part] {
			delete(p.waiting, part)
			dropFallback(node)
			moveAfter(node, part)
		} else if depth < maxSlotDepth {
			p.fillSlots(node, depth+1)
		}
	}
}

// dropFallback removes the placeholder for a part, which may be a skeleton with a made-up price.
func dropFallback(slot *html.Node) {
	for slot.FirstChild != nil {
		slot.RemoveChild(slot.FirstChild)
	}
	if slot.DataAtom != atom.Template {
		return
	}
	end := fallbackEnd(slot)
	for end != nil && slot.NextSibling != end {
		slot.Parent.RemoveChild(slot.NextSibling)
	}
}

// maxFallbackNodes bounds the search for the end of a fallback, which many slots would repeat.
const maxFallbackNodes = 200

// fallbackEnd finds the comment that closes the fallback after a slot, if it has one.
func fallbackEnd(slot *html.Node) *html.Node {
	id := attribute(slot, "id")
	if strings.Contains(id, "P:") {
		return nil
	}
	open := 1
	node := slot.NextSibling
	for passed := 0; node != nil && passed < maxFallbackNodes; node, passed = node.NextSibling, passed+1 {
		switch {
		case node.Type != html.CommentNode:
		case node.Data == id:
			return node
		case !strings.Contains(id, "B:"):
		case strings.HasPrefix(node.Data, "$"):
			open++
		case node.Data == "/$":
			open--
			if open == 0 {
				return node
			}
		}
	}
	return nil
}

func moveAfter(slot, part *html.Node) {
	next := slot.NextSibling
	for part.FirstChild != nil {
		child := part.FirstChild
		part.RemoveChild(child)
		slot.Parent.InsertBefore(child, next)
	}
}
