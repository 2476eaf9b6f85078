package schemas_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/test/proptest"
	"github.com/pricetide/pricetide/schemas"
)

func TestParseMoney(t *testing.T) {
	for _, test := range []struct {
		amount, currency string
		minor            int64
		refusal          string
	}{
		{"184.99", "usd", 18499, ""},
		{".5", "EUR", 50, ""},
		{"1.005", "USD", 101, ""},
		{"1.0049", "USD", 100, ""},
		{"1999", "JPY", 1999, ""},
		{"1.234", "KWD", 1234, ""},
		{"1.5", "HUF", 150, ""},
		{"1.5", "CLF", 15000, ""},
		{"99999999999999.99", "USD", 9999999999999999, ""},
		{"99999999999999.995", "USD", 0, "too large"},
		{"9223372036854775807.9", "JPY", 0, "too large"},
		{"0.004", "USD", 0, "at least 0.01"},
		{"-5", "USD", 0, "too small"},
		{"", "USD", 0, "not an amount"},
		{"1.2.3", "USD", 0, "not an amount"},
		{"1e3", "USD", 0, "not an amount"},
		{"1,50", "EUR", 0, "not an amount"},
		{"5", "", 0, "unknown currency"},
		{"5", "ZZZ", 0, "unknown currency"},
	} {
		got, err := schemas.ParseMoney(test.amount, test.currency)
		if got.GetMinor() != test.minor || (err != nil && !strings.Contains(err.Error(), test.refusal)) {
			t.Errorf("%+v: got %v, %v", test, got, err)
		}
	}
}

func TestAmountsSurviveBeingWrittenAndRead(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		money := &schemas.Money{
			Minor:    rapid.Int64Range(1, 1e14-1).Draw(t, "minor"),
			Currency: rapid.SampledFrom([]string{"JPY", "USD", "KWD", "CLF"}).Draw(t, "currency"),
		}
		if got, err := schemas.ParseMoney(money.Decimal(), money.GetCurrency()); !proto.Equal(got, money) || got.Validate() != nil {
			t.Fatalf("%v came back as %v, %v", money, got, err)
		}
		target := &schemas.Target{TenThousandths: money.TenThousandths()}
		for _, text := range []string{money.Decimal(), target.Decimal()} {
			if got, err := schemas.ParseTarget(text, ""); !proto.Equal(got, target) {
				t.Fatalf("%s is the target %v, %v; want %v", text, got, err, target)
			}
		}
	})
}

func TestValidateRefusesWhatCannotBeAPrice(t *testing.T) {
	for _, money := range []*schemas.Money{nil, {Currency: "USD"}, {Minor: -1, Currency: "USD"}, {Minor: 1, Currency: "usd"}, {Minor: 1e14, Currency: "JPY"}} {
		if money.Validate() == nil {
			t.Errorf("%v passed", money)
		}
	}
}
