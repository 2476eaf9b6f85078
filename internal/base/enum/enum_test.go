package enum_test

import (
	"slices"
	"testing"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/schemas"
)

func TestNames(t *testing.T) {
	if got := enum.Names[schemas.Stock](); !slices.Equal(got, []string{"in", "out"}) {
		t.Errorf("got %q", got)
	}
	if got := enum.Name(schemas.Status(0)) + enum.Name(schemas.Status(99)); got != "" {
		t.Errorf("the zero or an unknown value is named %q", got)
	}
}

func TestParse(t *testing.T) {
	for name, want := range map[string]schemas.Status{"No_Price": schemas.Status_STATUS_NO_PRICE, "": 0, "unspecified": 0, "STATUS_GONE": 0} {
		if got, ok := enum.Parse[schemas.Status](name); got != want || ok != (want != 0) {
			t.Errorf("%q: got %v, %t", name, got, ok)
		}
	}
}
