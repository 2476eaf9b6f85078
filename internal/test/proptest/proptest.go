// Package proptest runs property tests on the same cases every time.
package proptest

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// fixSeed sets rapid's seed unless the user has. It sets the flag, since rapid takes a seed
// in no other way. The flag's default of zero means a random seed.
var fixSeed = sync.OnceValue(func() error {
	seed := flag.Lookup("rapid.seed").Value
	if seed.String() != "0" {
		return nil
	}
	return seed.Set("1")
})

// Check is rapid.Check with a fixed seed. Give -rapid.seed or RAPID_SEED to try other cases.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}
