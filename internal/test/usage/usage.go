// Package usage measures processes for the benchmarks. It needs Linux.
package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const ticksPerSecond = 100

// Usage is the time that processes have taken so far, and the memory that they hold now.
type Usage struct {
	CPUSeconds    float64
	ResidentBytes int64
}

// OfTree sums a process and its descendants. The time of those that have ended is in their parent's.
func OfTree(pid int) (sum Usage) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return sum // It has just ended.
	}
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	// Fields are numbered as in proc_pid_stat(5), where the first after the name is 3.
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(fields[number-3], 10, 64)
		return value
	}
	sum.CPUSeconds = float64(field(14)+field(15)+field(16)+field(17)) / ticksPerSecond
	sum.ResidentBytes = field(24) * int64(os.Getpagesize())

	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(child)
			used := OfTree(id)
			sum.CPUSeconds += used.CPUSeconds
			sum.ResidentBytes += used.ResidentBytes
		}
	}
	return sum
}
