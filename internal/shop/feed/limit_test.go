package feed

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAProductOfCountlessValuesIsRefused(t *testing.T) {
	product := func(variants int) string { return `{"variants":[` + strings.Repeat("{},", variants) + "{}]}" }
	read := func(products ...string) error {
		reply := `{"products":[` + strings.Join(products, ",") + "]}"
		_, err := readShopify(strings.NewReader(reply), "https://shop.example", "USD", func(Entry) {})
		return err
	}
	if err := read(product(2 * maxEntryCommas)); !errors.Is(err, errEntryTooLarge) {
		t.Errorf("one such product gave %v", err)
	}
	if err := read(product(maxEntryCommas*2/3), product(maxEntryCommas*2/3)); err != nil {
		t.Errorf("two within the limit gave %v", err)
	}
}

func TestASnapshotFromTheFutureIsIgnored(t *testing.T) {
	for ahead, want := range map[time.Duration]bool{time.Second: true, time.Hour: false} {
		reading := fmt.Sprintf(`{"at":%q}`, time.Now().Add(ahead).Format(time.RFC3339))
		if kept := !decodeSnapshot(map[string]string{attemptField: reading}).At.IsZero(); kept != want {
			t.Errorf("a reading %v ahead: kept is %t", ahead, kept)
		}
	}
}
