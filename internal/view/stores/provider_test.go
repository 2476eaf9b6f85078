package stores

import (
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/flights/provider"
)

func TestAProvidersProblemIsListed(t *testing.T) {
	store := newProvider("serpapi", provider.Status{Rate: 1, Strikes: 1, Problems: []string{"Key 1 is refused.\x1b"}})
	for _, text := range []string{Table([]Store{store}), store.Details()} {
		if store.Health != Refused || !strings.Contains(text, "serpapi: Key 1 is refused. \n") {
			t.Errorf("its health is %s, in:\n%s", store.Health, text)
		}
	}
}
