package storerule

import (
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/test/proptest"
)

func TestSelectorsMatchWhatCascadiaDoes(t *testing.T) {
	tags := rapid.SampledFrom([]string{"<div>", `<div class="a">`, `<span title="x > y, z">`, `<span class="a" id="1">`, "</div>", "</span>", "text"})
	steps := rapid.SampledFrom([]string{"div", "span", "*", ".a", `[title="x > y, z"]`, `#\31 `, ":nth-child(2n + 1)", "div:not(.a)"})
	combinators := rapid.SampledFrom([]string{" ", ">", " > ", " + ", "~", ", "})
	proptest.Check(t, func(t *rapid.T) {
		root, _ := html.Parse(strings.NewReader(strings.Join(rapid.SliceOfN(tags, 5, 40).Draw(t, "page"), "")))
		text := steps.Draw(t, "step")
		for range rapid.IntRange(0, 3).Draw(t, "steps") {
			text += combinators.Draw(t, "combinator") + steps.Draw(t, "step")
		}
		selector, err := ParseSelector(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := slices.Collect(selector.All(t.Context(), root)), cascadia.MustCompile(text).MatchAll(root); !slices.Equal(got, want) {
			t.Fatalf("%q matches %d elements, want %d", text, len(got), len(want))
		}
	})
}

// Trying each chain of ancestors would not end.
func TestALongSelectorOnADeepPage(t *testing.T) {
	root, _ := html.Parse(strings.NewReader(strings.Repeat("<div>", 400)))
	selector, err := ParseSelector("p" + strings.Repeat(" div", maxSteps-1))
	if err != nil {
		t.Fatal(err)
	}
	if found := slices.Collect(selector.All(t.Context(), root)); len(found) > 0 {
		t.Errorf("it matches %d elements", len(found))
	}
}

func TestAWatchsSelectorIsBounded(t *testing.T) {
	for text, want := range map[string]string{
		"//span[@id]":                    "not a CSS selector",
		"div:has(p)":                     "pseudo-classes",
		"p:not(div div p)":               "pseudo-classes",
		"p:CONTAINS(a)":                  "pseudo-classes",
		"[id#=(a+)]":                     "cannot search",
		strings.Repeat("p ", maxSteps+1): "too complex",
		strings.Repeat(".a", 300):        "the limit is 512",
	} {
		if _, err := ParseSelector(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseSelector(f *testing.F) {
	f.Add(`#a\:b > p[x="]"]:nth-child(2) ~ i, b`)
	root, _ := html.Parse(strings.NewReader("<p>a<b>c</b><i>"))
	f.Fuzz(func(t *testing.T, text string) {
		selector, err := ParseSelector(text)
		if err != nil {
			return
		}
		for node := range selector.All(t.Context(), root) {
			if node.Type != html.ElementNode {
				t.Errorf("%q matches %v", text, node)
			}
		}
	})
}
