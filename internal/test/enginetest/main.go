package enginetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/pricetide/pricetide/internal/app/engine"
)

var inMain bool

// Main is the TestMain of a package that uses ClickHouse or Stack. Their
// engines run as children of the test binary, which must then serve, not test.
func Main(m interface{ Run() int }) {
	if len(os.Args) == 4 && os.Args[1] == engine.ChildCommand {
		exit(0, serve(engine.Name(os.Args[2]), os.Args[3]))
	}
	inMain = true
	code := m.Run()
	exit(code, shared.close())
}

func serve(name engine.Name, dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return engine.Serve(ctx, name, dir)
}

func exit(code int, err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func requireMain(t testing.TB) {
	t.Helper()
	if !inMain {
		must(t, errors.New("this package needs: func TestMain(m *testing.M) { enginetest.Main(m) }"))
	}
}
