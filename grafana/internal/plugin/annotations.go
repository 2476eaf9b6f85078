package plugin

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"github.com/pricetide/pricetide/grafana/internal/query"
	"github.com/pricetide/pricetide/internal/view/warehouse"
)

// annotations gives the events that a dashboard marks on its charts, oldest first.
func (s *source) annotations(ctx context.Context, r request) (data.Frames, error) {
	type event = warehouse.Event
	var read func(context.Context, warehouse.Scope, int) ([]event, error)
	var tag string
	switch r.Events {
	case query.AlertEvents:
		read, tag = s.db.AlertEvents, "alert"
	case query.GlitchEvents:
		read, tag = s.db.GlitchEvents, "glitch"
	case query.PauseEvents:
		read, tag = s.db.PauseEvents, "pause"
	default:
		return nil, badQuery("%.40q is not a kind of event: use alerts, glitches or pauses", r.Events)
	}
	events, err := read(ctx, r.Scope, cmp.Or(r.Limit, maxRows))
	slices.Reverse(events)
	return table(
		column("time", events, func(e event) time.Time { return e.Start }),
		column("timeEnd", events, func(e event) time.Time { return e.End }),
		// Grafana shows this text as HTML, and a title comes from the store, so it is not trusted.
		column("text", events, func(e event) string { return html.EscapeString(describe(e)) }),
		column("tags", events, func(e event) string { return strings.Join([]string{tag, e.Store, e.Reason}, ",") }),
	), err
}

func describe(e warehouse.Event) string {
	if e.Price == nil {
		return strings.TrimSpace(e.Store + " was paused. " + e.Subject)
	}
	return fmt.Sprintf("%s at %s %s", cmp.Or(e.Subject, e.Store), e.Price.Decimal(), e.Price.GetCurrency())
}
