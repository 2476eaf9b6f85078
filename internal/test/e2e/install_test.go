package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

var distDir = flag.String("dist", "", "also test installing, with the archives in this `folder`")

func TestInstalledProgramsDeliverAnAlert(t *testing.T) {
	if *distDir == "" {
		t.Skip("make test-install runs this")
	}
	for name, install := range map[string]func(*testing.T) string{"archive": unpackArchive, "go install": installFromClone} {
		t.Run(name, func(t *testing.T) {
			program := install(t)
			t.Chdir(t.TempDir())
			s := newStack(t, "")
			s.binary = program
			s.background(s.address, "up", "--demo")
			s.awaitDemo()
		})
	}
}

func unpackArchive(t *testing.T) (program string) {
	runIn(t, *distDir, "shasum", "-a", "256", "--check", "SHA256SUMS")
	dir := t.TempDir()
	tar(t, "-xzf", onlyMatch(t, *distDir, "pricetide_*_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"), "-C", dir)
	return onlyMatch(t, dir, "pricetide_*/pricetide")
}

// installFromClone takes the last commit, so a file that was never added is missed here too.
func installFromClone(t *testing.T) (program string) {
	clone, bin := t.TempDir(), t.TempDir()
	runIn(t, "../../..", "git", "clone", "--quiet", ".", clone)
	t.Setenv("GOBIN", bin)
	runIn(t, clone, "go", "install", "./cmd/pricetide")
	must(t, os.RemoveAll(clone))
	return filepath.Join(bin, "pricetide")
}

func runIn(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}

func onlyMatch(t *testing.T, dir, pattern string) string {
	t.Helper()
	matches, err := filepath.Glob(filepath.Join(dir, pattern))
	if len(matches) != 1 {
		t.Fatalf("%s has %d of %s, want one: %v", dir, len(matches), pattern, err)
	}
	return matches[0]
}
