package app

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/pricetide/pricetide/internal/view/health"
	"github.com/pricetide/pricetide/stages"
)

// ready answers whether this process does its work, and lists every stall, also those that it works in spite of.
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

// isStoppedBy is false for another process's stall, or a load balancer would drop every API along with one worker.
// Nor does history stop an API: watches are taken and alerts are sent without ClickHouse.
func (pr *process) isStoppedBy(stall health.Stall) bool {
	role := stages.Role(stall.Part)
	return stall.Part == health.Broker || (pr.has(role) && (role != stages.History || !pr.has(API)))
}
