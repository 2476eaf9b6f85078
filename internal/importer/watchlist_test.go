package importer

import (
	"strings"
	"testing"
)

func TestReadList(t *testing.T) {
	const a = "https://shop.example/a"
	for content, want := range map[string]string{
		"\ufeffMy list\r\n\r\nURL;Target Price\r\n;\r\n" + a + ";1.299,00\r\n" + a + ";1.299": a + " 1299.00|" + a + " 1299",
		"link\n" + a + ",1":                     a + ",1",
		"title,url\nK\xf6rbe," + a:              a,
		a + "\n\n" + a + " 19,99 €":             a + "|" + a + " 19.99 EUR",
		a + ",19.99,usd":                        a + " 19.99 USD",
		a + ";19,99":                            a + " 19.99",
		a + "\t$5":                              a + " 5",
		"Kettle 2," + a + ",20":                 a + " 20",
		"- Kettle, blue: " + a:                  a,
		a + ",123,kettle.html 20":               a + ",123,kettle.html 20",
		a + ",Blue kettle":                      a,
		a + ",123,kettle.html":                  a + ",123,kettle.html",
		`"` + a + `?ids=1,2"`:                   a + "?ids=1,2",
		"shop.example/a 20":                     "shop.example/a 20",
		a + "?ids=1,2":                          "!put a space",
		a + ",19,99":                            "!several amounts",
		a + " -5":                               "!not an amount",
		a + " " + a:                             "!several links",
		a + " 1.299":                            "!grouped thousands",
		"kettle":                                "!no link",
		"url,target\n" + a + ",19,99":           "!more cells",
		"url,target\n" + a + ",5k":              "!not an amount",
		"url,target,currency\n" + a + ",$5,EUR": "!amount in EUR",
		"url,link\n" + a:                        "!two columns",
		"url,title\n" + a + ",\"open\n" + a:     "!none closes",
		"PK\x03\x04\x00":                        "!CSV UTF-8",
	} {
		list, err := ReadList([]byte(content))
		var rows []string
		for _, row := range list.Rows {
			if rows = append(rows, strings.TrimSpace(row.URL+" "+row.Target+" "+row.Currency)); row.Problem != nil {
				err = row.Problem
			}
		}
		got := strings.Join(rows, "|")
		if words, refused := strings.CutPrefix(want, "!"); refused && (err == nil || !strings.Contains(err.Error(), words)) || !refused && (err != nil || got != want) {
			t.Errorf("%q gave %q and %v, want %q", content, got, err, want)
		}
	}
}
