package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/creack/pty"
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// serveClickHouse runs `clickhouse local` from the engine library. It cannot
// be stopped, so it ends with the process.
func serveClickHouse(ctx context.Context, dir string) error {
	library, err := libraryPath()
	if err != nil {
		return err
	}
	// Unless it believes that it is interactive, the engine aborts on any error
	// in a connection, such as a wrong password or a client that was killed:
	// https://github.com/ClickHouse/ClickHouse/issues/115666
	controller, terminal, err := pty.Open()
	if err != nil {
		return fmt.Errorf("opening a terminal for ClickHouse: %w", err)
	}
	defer controller.Close()
	defer terminal.Close()
	if err := unix.Dup2(int(terminal.Fd()), unix.Stdin); err != nil {
		return fmt.Errorf("attaching a terminal for ClickHouse: %w", err)
	}
	failed := make(chan error, 1)
	go func() {
		failed <- runLocal(library, "clickhouse", "--interactive",
			"--path", filepath.Join(dir, "data"),
			"--config-file", filepath.Join(dir, clickHouseConfigFile),
			"--queries-file", filepath.Join(dir, clickHouseStartFile))
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// runLocal loads the library and calls its command line. It returns only if ClickHouse fails.
func runLocal(library string, args ...string) error {
	runtime.LockOSThread() // The engine keeps state per thread.
	// The engine's threads inherit this priority, so merges and analysts' queries yield to alerts and the API.
	// The call fails only if the process has a lower priority already.
	const niceness = 10
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, niceness)
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return fmt.Errorf("loading ClickHouse: %w: delete %s to download it again", err, library)
	}
	var (
		setSignalHandlers func(enabled int32)
		queryCmdline      func(argc int32, argv **byte) uintptr
		resultError       func(result uintptr) string
	)
	purego.RegisterLibFunc(&setSignalHandlers, handle, "chdb_set_signal_handlers_enabled")
	purego.RegisterLibFunc(&queryCmdline, handle, "chdb_query_cmdline")
	purego.RegisterLibFunc(&resultError, handle, "chdb_result_error")

	argv := make([]*byte, len(args)+1)
	for i, arg := range args {
		argv[i] = &[]byte(arg + "\x00")[0]
	}
	setSignalHandlers(0) // Its signal handlers would displace the Go runtime's.
	result := queryCmdline(int32(len(args)), &argv[0])
	runtime.KeepAlive(argv)
	return fmt.Errorf("ClickHouse stopped: %s", resultError(result))
}
