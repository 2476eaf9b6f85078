package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in the archives.
var release string

// version falls back on the module version that Go derives from the commit.
func version() string {
	name := release
	if build, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = build.Main.Version
	}
	return fmt.Sprintf("pricetide %s (%s, %s/%s)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
