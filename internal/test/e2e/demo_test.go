package e2e

import (
	"strings"
	"testing"
)

func TestADemoRefusesAStackInRealUse(t *testing.T) {
	skipOnCluster(t, "a demo")
	t.Parallel()
	s := startStack(t, hasty)
	eventually(t, "the owner's link", true, func() bool { return strings.Contains(s.log.String(), "Sign in as the admin") })
	s.crash()
	if out, err := s.command("up", "--demo", "--listen", freeAddress(t)).CombinedOutput(); err == nil || !strings.Contains(string(out), "run without --demo") {
		t.Errorf("got %v: %s", err, out)
	}
}
