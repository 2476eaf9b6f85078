package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

const mebibyte = 1 << 20

// describe reads a table whose first column is "a". It returns each row as its line and cells, and then any error.
func describe(text io.Reader, opts Options) string {
	opts.MaxRowBytes = mebibyte
	lines := NewLines(text, opts)
	for header := range HeaderCandidates(lines) {
		if len(header.Names) < 2 || header.Names[0] != "a" {
			continue
		}
		var described []string
		for row, err := range Rows(lines, header) {
			switch {
			case err != nil:
				described = append(described, err.Error())
			case row.MayBeJoined:
				described = append(described, fmt.Sprintf("%d:joined", row.Line))
			default:
				described = append(described, fmt.Sprintf("%d:%s", row.Line, strings.Join(row.Cells, "/")))
			}
		}
		return strings.Join(described, " ")
	}
	return "no header"
}

func TestRows(t *testing.T) {
	openQuote := "line 2: " + errOpenQuote.Error()
	for name, test := range map[string]struct {
		text string
		opts Options
		want string
	}{
		"commas":              {text: "a,b\n1,2\n3", want: "2:1/2 3:3"},
		"tabs and empty cell": {text: "a\tb\tc\n1\t\t \"3\" ", want: "2:1//3"},
		"declared separator":  {text: "sep=§\na§b\n1§2", want: "3:1/2"},
		"unusable separator":  {text: "sep=\"x\na;b\n1;2", want: "3:1/2"},
		"titles and gaps":     {text: "Prices, \"March\n\na|b\n\n | \n1|2\n", want: "6:1/2"},
		"header too far down": {text: strings.Repeat("\n", MaxHeaderLine) + "a,b\n1,2", want: "no header"},
		"joined files":        {text: "a,b\n1,2\n\ufeff\"a\",b\n3,4", want: "2:1/2 4:3/4"},
		"line endings":        {text: "a,b\r1,2\r\n3,4\n", want: "2:1/2 3:3/4"},
		"kept CR":             {text: "a,b\r\n1\r2,3\r\n", opts: Options{KeepCR: true}, want: "2:1\r2/3"},
		"formula":             {text: "a,b\n=\"007\",\"=\"\"08\"\"\"", want: "2:007/08"},
		"line break in cell":  {text: "a,b\n\"1\r\n\r\n2\",3\n4,5", want: "2:1\n\n2/3 5:4/5"},
		"quotes as text":      {text: "a,b\n27\" screen,\"x,y\"\n\"Big\" pan,2", want: "2:27\" screen/x,y 3:\"Big\" pan/2"},
		"repairs on two lines": {
			text: "a,b,c\n5\", \"x\ny\" ,6\"\n1,2,3",
			want: "2:5\"/x\ny/6\" 4:1/2/3",
		},
		"quote open at the end":     {text: "a,b\n\"1,2\n3,4\n", want: openQuote},
		"quote open to a later one": {text: "a,b\n\"1,2\n\"3\",4\n5,6", want: openQuote},
		"quote open for too long":   {text: "a,b\n\"" + strings.Repeat("123456789\n", mebibyte/8) + `"`, want: openQuote},
		"two stray quotes":          {text: "a\tb\n\"\t2\n5\"\t4\n6\t7", want: "2:joined 4:6/7", opts: Options{LazyQuotes: true}},
		"stray quotes join rows":    {text: "a,b,c\n1,\"Classic pan,2\n3,pot,4\n5,screen 27\",6", want: "line 2: " + errJoinedRows.Error()},
		"commas in a long cell":     {text: "a,b,c\n1,\"red, big, new\nand cheap\",2", want: "2:joined"},
		"lazy quotes":               {text: "a,b\n\"5\" pan, red\",2", opts: Options{LazyQuotes: true}, want: "2:5\" pan, red/2"},
		"long line": {
			text: "a,b\n1,2\n" + strings.Repeat("x", mebibyte+1),
			want: "2:1/2 line 3 is longer than 1 MiB: put each row on a line of its own",
		},
	} {
		if got := describe(strings.NewReader(test.text), test.opts); got != test.want {
			t.Errorf("%s: got %.200q, want %q", name, got, test.want)
		}
	}
}

func TestAReadErrorYieldsNoPartialRow(t *testing.T) {
	for _, partial := range []string{"3,4", "3,\"4\n"} {
		text := io.MultiReader(strings.NewReader("a,b\n1,2\n"+partial), iotest.ErrReader(errors.New("cut off")))
		if got, want := describe(iotest.OneByteReader(text), Options{}), "2:1/2 cut off"; got != want {
			t.Errorf("%q: got %q, want %q", partial, got, want)
		}
	}
}

func FuzzRepairKeepsValidRows(f *testing.F) {
	f.Add(`1,"a, ""b""",,"x` + "\n" + `y"`)
	f.Fuzz(func(t *testing.T, row string) {
		want, err := csv.NewReader(strings.NewReader(row)).ReadAll()
		if err != nil || len(want) != 1 || strings.Contains(row, "\r") || strings.Trim(row, "\n") != row {
			t.Skip()
		}
		repaired, ok := repairQuotes(row, ",")
		got, err := csv.NewReader(strings.NewReader(repaired)).Read()
		if !ok || err != nil || !slices.Equal(got, want[0]) {
			t.Errorf("%q became %q, which gives %q and %v", row, repaired, got, err)
		}
	})
}
