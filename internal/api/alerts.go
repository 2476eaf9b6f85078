package api

import (
	"context"
	"net/http"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

type alertList struct {
	Alerts []Alert `json:"alerts" nullable:"false"`
	Page
}

type newAlert struct {
	Trip
	AlertSettings
	UserID numeral `json:"user_id,omitempty" doc:"The user whom an admin acts for."`
}

type createAlertRequest struct {
	OnBehalf
	Body newAlert
}

type listAlertsRequest struct {
	OnBehalf
	Paging
	Status string `query:"status" enum:"active,paused,triggered,expired"`
}

type editAlertRequest struct {
	Owned
	Body AlertSettings
}

func (s *server) alerts() watchKind[Alert] {
	return watchKind[Alert]{server: s, noun: "alert", flights: true, show: s.showAlerts}
}

func (s *server) routeAlerts() {
	route(s, describe("POST /v1/alerts", "create-alert", "Watch the fares of a route").answering(http.StatusCreated), s.createAlert)
	route(s, describe("GET /v1/alerts", "list-alerts", "List your alerts, oldest first"), s.listAlerts)
	route(s, describe("GET /v1/alerts/{id}", "get-alert", "Show an alert"), s.getAlert)
	route(s, describe("PATCH /v1/alerts/{id}", "edit-alert", "Change an alert"), s.editAlert)
	route(s, describe("DELETE /v1/alerts/{id}", "delete-alert", "Delete an alert"), s.alerts().remove)
}

func (s *server) createAlert(ctx context.Context, who caller, in *createAlertRequest) (*reply[Alert], error) {
	user, err := s.creator(ctx, who, in.OnBehalf, in.Body.UserID)
	if err != nil {
		return nil, err
	}
	route, err := in.Body.route(in.Body.TripDates)
	if err != nil {
		return nil, err
	}
	return s.alerts().create(ctx, user, fare.Subject(route), func(ctx context.Context, user *schemas.User, watch *schemas.Watch) (Alert, error) {
		watch.Currency = s.fareCurrency
		return s.alertEdit(in.Body.AlertSettings)(ctx, user, watch)
	})
}

// getAlert alone shows the searches, whose cost grows with the route's different dates.
func (s *server) getAlert(ctx context.Context, who caller, in *Owned) (*reply[Alert], error) {
	watch, err := s.alerts().own(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	shown, err := s.alerts().showOne(ctx, watch)
	if err != nil {
		return nil, err
	}
	shown.Demand, err = s.demand(ctx, watch.GetItem().GetFlight().GetRoute())
	return &reply[Alert]{shown}, err
}

func (s *server) editAlert(ctx context.Context, who caller, in *editAlertRequest) (*reply[Alert], error) {
	return s.alerts().update(ctx, who, in.Owned, s.alertEdit(in.Body))
}

// filterStride is how many alerts are read at a time in search of those with a status.
const filterStride = 1_000

// listAlerts reads on until its page is full, since a status is worked out and not stored.
func (s *server) listAlerts(ctx context.Context, who caller, in *listAlertsRequest) (*reply[alertList], error) {
	user, err := s.owner(ctx, who, in.OnBehalf)
	if err != nil {
		return nil, err
	}
	var kept []*schemas.Watch
	cursor, stride := in.Cursor, in.Limit
	if in.Status != "" {
		stride = filterStride
	}
	for more := true; more; more = cursor != "" && len(kept) < in.Limit {
		var watches []*schemas.Watch
		if watches, cursor, err = s.catalog.FlightWatches(ctx, user.GetId(), cursor, stride); err != nil {
			return nil, listingFailed(err)
		}
		if watches, err = s.withStatus(ctx, watches, in.Status); err != nil {
			return nil, err
		}
		kept = append(kept, watches...)
	}
	if len(kept) > in.Limit {
		kept, cursor = kept[:in.Limit], catalog.CursorAfter(kept[in.Limit-1])
	}
	shown, err := s.showAlerts(ctx, kept)
	if err != nil {
		return nil, err
	}
	watchers, err := s.watchers(ctx, convert(kept, catalog.SubjectOf)...)
	if err != nil {
		return nil, err
	}
	for i := range shown {
		shown[i].Watchers = &watchers[i]
	}
	return &reply[alertList]{alertList{Alerts: shown, Page: Page{textOrNull(cursor)}}}, nil
}

// withStatus keeps every watch if the status is empty.
func (s *server) withStatus(ctx context.Context, watches []*schemas.Watch, status string) ([]*schemas.Watch, error) {
	if status == "" {
		return watches, nil
	}
	statuses, err := s.alertStatuses(ctx, watches)
	if err != nil {
		return nil, err
	}
	var kept []*schemas.Watch
	for i, watch := range watches {
		if statuses[i] == status {
			kept = append(kept, watch)
		}
	}
	return kept, nil
}
