// Command fetchclickhouse downloads the embedded ClickHouse ahead of the tests,
// which would hide its progress and count it against their time limit.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/pricetide/pricetide/internal/app/engine"
)

func main() {
	if err := engine.FetchClickHouse(context.Background(), os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
