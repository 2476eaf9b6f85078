// Package usage measures processes for the benchmarks. It needs Linux.
package usage

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const ticksPerSecond = 100

// The fields of /proc/PID/stat, numbered as in proc_pid_stat(5).
const (
	firstFieldAfterName = 3
	userTicks           = 14
	systemTicks         = 15
	childUserTicks      = 16
	childSystemTicks    = 17
	residentPages       = 24
)

// Usage is the time that processes have taken so far, and the memory that they hold now.
type Usage struct {
	CPUSeconds    float64
	ResidentBytes int64
}

// OfTree sums a process and its descendants. The time of an ended child is counted in its parent's.
func OfTree(pid int) (sum Usage) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return sum // It has just ended.
	}
	nameEnd := bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[nameEnd+1:]))
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(fields[number-firstFieldAfterName], 10, 64)
		return value
	}
	ticks := field(userTicks) + field(systemTicks) + field(childUserTicks) + field(childSystemTicks)
	sum.CPUSeconds = float64(ticks) / ticksPerSecond
	sum.ResidentBytes = field(residentPages) * int64(os.Getpagesize())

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
