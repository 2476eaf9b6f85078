// Package manual checks that the docs point only at pages, headings and files that exist.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../../..")

	codeBlock = regexp.MustCompile("(?s)```.*?```")
	link      = regexp.MustCompile(`\]\(([^):]+)\)`) // No colon, so no web address.
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	// sourcePath matches a path in backticks. One with capitals stands for a file that the reader is to make.
	sourcePath  = regexp.MustCompile("`((?:cmd|clickhouse|docs|internal|pipeline|schemas|scripts|stages)/[a-z0-9_./*-]+)`")
	notInAnchor = regexp.MustCompile(`[^a-z0-9_ -]`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

func pages(t *testing.T) []string {
	t.Helper()
	names, err := fs.Glob(repository, "docs/*/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return names
}

// matches gives the first group of every match.
func matches(pattern *regexp.Regexp, text string) []string {
	var groups []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func hasAnchor(text, anchor string) bool {
	return slices.ContainsFunc(matches(heading, text), func(title string) bool {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-") == anchor
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(pages(t), "README.md", "CHANGELOG.md") {
		for _, target := range matches(link, read(t, page)) {
			file, anchor, _ := strings.Cut(target, "#")
			if file == "" {
				file = path.Base(page)
			}
			file = path.Join(path.Dir(page), file)
			if _, err := fs.Stat(repository, file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if anchor != "" && !hasAnchor(read(t, file), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, target)
			}
		}
	}
}

func TestNamedFilesExist(t *testing.T) {
	for _, page := range pages(t) {
		for _, name := range matches(sourcePath, read(t, page)) {
			if found, _ := fs.Glob(repository, name); len(found) == 0 {
				t.Errorf("%s names %s, which does not exist", page, name)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	links := matches(link, read(t, "README.md"))
	for _, page := range pages(t) {
		if !slices.Contains(links, page) {
			t.Errorf("README.md has no link to %s", page)
		}
	}
}

func TestTheCodeMapExplainsEveryInternalFolder(t *testing.T) {
	folders, err := fs.Glob(repository, "internal/*")
	if err != nil {
		t.Fatal(err)
	}
	codeMap := read(t, "docs/development/code-map.md")
	for _, folder := range folders {
		if !strings.Contains(codeMap, "| `"+folder+"` |") {
			t.Errorf("the code map has no line for %s", folder)
		}
	}
}
