package app

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/pricetide/pricetide/internal/view/health"
	"github.com/pricetide/pricetide/stages"
)

// ready serves /readyz. The answer lists every stall, including those that leave this process ready.
func (pr *process) ready(w http.ResponseWriter, r *http.Request, stalls []health.Stall) {
	ctx, cancel := context.WithTimeout(r.Context(), pingTimeout)
	defer cancel()
	if err := pr.pipeline.Ping(ctx); err != nil {
		pr.Logger.WarnContext(ctx, "not ready", "cause", err)
		http.Error(w, "the broker or Redis does not answer", http.StatusServiceUnavailable)
		return
	}
	status, text := http.StatusOK, "ready\n"
	if slices.ContainsFunc(stalls, pr.isStoppedBy) {
		status, text = http.StatusServiceUnavailable, "not ready\n"
	}
	for _, stall := range stalls {
		text += fmt.Sprintf("%s has stalled. %s\n", stall.Part, stall.Effect)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, text) // Fails only if the client has left.
}

// isStoppedBy reports whether a stall makes this process not ready.
func (pr *process) isStoppedBy(stall health.Stall) bool {
	role := stages.Role(stall.Part)
	switch {
	case stall.Part == health.Broker:
		return true
	case role == stages.History && pr.has(API):
		// Watches are taken and alerts are sent without ClickHouse.
		return false
	default:
		// Another process's stall does not count, or a load balancer would drop every API along with one worker.
		return pr.has(role)
	}
}
