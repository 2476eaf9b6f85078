package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

func TestDemoAlertsAndGuardsItsFolderAndPort(t *testing.T) {
	skipOnCluster(t, "a demo")
	t.Parallel()
	s := startStack(t, "", "--demo")

	for want, args := range map[string][]string{
		"already running in " + s.data:   {"up", "--data", s.data, "--listen", freeAddress(t)},
		s.address + " is already in use": {"up", "--data", t.TempDir(), "--listen", s.address},
		`there is no role "fetcher"`:     {"run", "fetcher", "--data", s.data},
		`there is no topic "alert"`:      {"tail", "alert", "--data", s.data},
	} {
		if out, err := exec.CommandContext(t.Context(), binary, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("pricetide %v = %v: %s, want an error with %q", args, err, out, want)
		}
	}

	s.awaitDemo()
}

func (s *stack) awaitDemo() {
	s.t.Helper()
	eventually(s.t, "the first alert", true, func() bool {
		return strings.Contains(s.log.String(), `ALERT by webhook: "Noise-cancelling headphones" fell from 219.99 to 184.99 USD`)
	})
	s.awaitColumn("SELECT count() FROM daily_prices WHERE sku = 'kettle'", "121")
}
