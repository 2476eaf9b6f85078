package ident_test

import (
	"math"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/base/ident"
)

func TestDerivedIDsNeverChange(t *testing.T) {
	for name, test := range map[string]struct{ got, want uint64 }{
		"link":          {ident.Link("shop.example/fan"), 398369160834555392},
		"sku":           {ident.SKU("shop.example", "fan"), 8059625142878089754},
		"other borders": {ident.SKU("shop.examplef", "an"), 8808716662290579248},
		"long part":     {ident.Derive(strings.Repeat("x", 300)), 5401156912550183638},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %d, want %d", name, test.got, test.want)
		}
	}
}

func TestIDsSurviveSpellingAndPacking(t *testing.T) {
	for _, id := range []uint64{1, math.MaxInt64, ident.New()} {
		if got, err := ident.Parse(ident.Format(id)); got != id || ident.Unpack(ident.Pack(7, id), 1) != id {
			t.Errorf("%d came back as %d, %v", id, got, err)
		}
	}
	if got := ident.Pack(258); got != "\x00\x00\x00\x00\x00\x00\x01\x02" {
		t.Errorf("258 is packed as %q", got)
	}
}

func TestParseRefusesWhatIsNoID(t *testing.T) {
	for _, text := range []string{"", "0", "-1", "1.0", "9223372036854775808"} {
		if id, err := ident.Parse(text); err == nil {
			t.Errorf("%q was read as %d", text, id)
		}
	}
}
