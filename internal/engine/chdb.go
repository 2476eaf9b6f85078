package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/ebitengine/purego"
)

// serveClickHouse runs `clickhouse local` from the engine library. It cannot
// be stopped, so it ends with the process.
func serveClickHouse(ctx context.Context, dir string) error {
	library, err := libraryPath()
	if err != nil {
		return err
	}
	failed := make(chan error, 1)
	go func() {
		failed <- runLocal(library, "clickhouse",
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

func runLocal(library string, args ...string) error {
	runtime.LockOSThread() // The engine keeps state per thread.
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
	setSignalHandlers(0) // They would displace the Go runtime's.
	result := queryCmdline(int32(len(args)), &argv[0])
	runtime.KeepAlive(argv)
	return fmt.Errorf("ClickHouse stopped: %s", resultError(result))
}
