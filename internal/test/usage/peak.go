package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// PeakBytes returns the most memory that a running process has held. The process is found by its last
// arguments. If several processes match, as a program and the shell that started it do, the largest counts.
func PeakBytes(lastArgs ...string) (int64, error) {
	var peak int64
	ending := strings.Join(lastArgs, "\x00") + "\x00"
	processes, err := filepath.Glob("/proc/[0-9]*")
	if err != nil {
		return 0, err
	}
	for _, process := range processes {
		// A process may end while it is being read.
		args, _ := os.ReadFile(filepath.Join(process, "cmdline"))
		if !strings.HasSuffix(string(args), ending) {
			continue
		}
		status, _ := os.ReadFile(filepath.Join(process, "status"))
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes int64
		_, _ = fmt.Sscan(rest, &kibibytes)
		peak = max(peak, kibibytes<<10)
	}
	if peak == 0 {
		return 0, fmt.Errorf("no process has the arguments %q", lastArgs)
	}
	return peak, nil
}
