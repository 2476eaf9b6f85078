package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/pricetide/pricetide/internal/app/engine"
)

const (
	maxReadinessBytes = 4 << 10
	embeddedIsStopped = "it is embedded, and runs only while pricetide does"
)

// checkProcess asks the process in the data folder whether it is ready.
// If none runs there, it checks that the listen address is free for one to start.
func (o Options) checkProcess(ctx context.Context) []Finding {
	running, err := engine.Find(o.Dir)
	switch {
	case err == nil:
		return []Finding{checkReadiness(ctx, running.Listen)}
	case o.Config.NamesEveryServer():
		return []Finding{skipped("none runs in " + o.Dir + "; the broker shows whether one runs elsewhere")}
	case !errors.Is(err, engine.ErrNotRunning):
		return []Finding{fault("cannot be found in "+o.Dir, err, "Run this as the user who owns the data folder.")}
	}
	advice := fmt.Sprintf("Start it with `pricetide up --data %q`, or pass its own --data or --config.", o.Dir)
	findings := []Finding{fault("is not running in "+o.Dir+", or is still starting", nil, advice)}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Config.Listen)
	if err != nil {
		return append(findings, warning("could not listen at "+o.Config.Listen, err,
			"Stop the program that has the address, or start pricetide with another --listen."))
	}
	_ = listener.Close()
	return findings
}

func checkReadiness(ctx context.Context, address string) Finding {
	if err := askReadiness(ctx, address); err != nil {
		return fault("is not ready at "+address, err,
			"Mend the faults below. If there are none, read its log and restart it.")
	}
	return ok("is ready at " + address)
}

func askReadiness(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
	if err != nil {
		return err
	}
	// The default transport would go through a proxy that the environment names.
	transport := &http.Transport{DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	reason, _ := io.ReadAll(io.LimitReader(response.Body, maxReadinessBytes)) // Even a part of the text helps.
	return fmt.Errorf("HTTP %d: %s", response.StatusCode, reason)
}
