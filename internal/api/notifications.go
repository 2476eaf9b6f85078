package api

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/schemas"
)

// statusScan is how many notifications one request looks through for a status. It is above any page size.
const statusScan = 5000

type notification struct {
	ID            string                     `json:"id" doc:"The same as in a webhook's body."`
	WatchID       string                     `json:"watch_id"`
	ItemID        string                     `json:"item_id"`
	Kind          named[schemas.AlertKind]   `json:"kind"`
	Title         *string                    `json:"title"`
	Price         amount                     `json:"price"`
	Currency      string                     `json:"currency"`
	PreviousPrice amount                     `json:"previous_price"`
	Rule          string                     `json:"rule" doc:"The rule that fired."`
	Status        named[schemas.Disposition] `json:"status"`
	Reason        string                     `json:"reason" doc:"Why it has this status."`
	ObservedAt    *time.Time                 `json:"observed_at"`
	DecidedAt     *time.Time                 `json:"decided_at"`
	UpdatedAt     *time.Time                 `json:"updated_at" doc:"When it got this status."`
}

type notificationList struct {
	Notifications []notification `json:"notifications" nullable:"false"`
	Page
}

type notificationsRequest struct {
	OnBehalf
	Paging
	WatchID string                     `query:"watch_id"`
	Status  named[schemas.Disposition] `query:"status"`
}

func (s *server) routeNotifications() {
	route(s, describe("GET /v1/notifications", "list-notifications", "List what was sent, withheld or withdrawn, newest first"), s.listNotifications)
}

func (s *server) listNotifications(ctx context.Context, who caller, in *notificationsRequest) (*reply[notificationList], error) {
	user, err := s.owner(ctx, who, in.OnBehalf)
	if err != nil {
		return nil, err
	}
	query, err := in.query(user.GetId())
	if err != nil {
		return nil, err
	}
	outcomes, err := s.clickHouse.Notifications(ctx, query)
	if err != nil {
		return nil, clickHouseServer.failed(err)
	}

	list, status := notificationList{Notifications: []notification{}}, in.Status.value()
	for i, outcome := range outcomes {
		wanted := in.Status == "" || outcome.GetDisposition() == status
		if pageFull, scanOver := wanted && len(list.Notifications) == in.Limit, i == statusScan; pageFull || scanOver {
			last := outcomes[i-1].GetAlert()
			list.NextCursor = new(fmt.Sprintf("%d-%d", last.GetDecidedAtMs(), last.GetId()))
			break
		}
		if wanted {
			list.Notifications = append(list.Notifications, notificationOf(outcome))
		}
	}
	return &reply[notificationList]{list}, nil
}

// query asks for one row more than will be used, to learn whether a page follows.
func (n *notificationsRequest) query(userID uint64) (query clickhouse.NotificationQuery, err error) {
	query.UserID, query.Limit = userID, n.Limit+1
	if n.Status != "" {
		query.Limit = statusScan + 1
	}
	if n.WatchID != "" {
		if query.WatchID, err = numeral(n.WatchID).id("query.watch_id"); err != nil {
			return query, err
		}
	}
	if n.Cursor != "" {
		decidedAt, id, _ := strings.Cut(n.Cursor, "-")
		var badTime, badID error
		query.After.DecidedAtMs, badTime = strconv.ParseInt(decidedAt, 10, 64)
		query.After.ID, badID = ident.Parse(id)
		if cmp.Or(badTime, badID) != nil {
			return query, badCursor()
		}
	}
	return query, nil
}

func notificationOf(outcome *schemas.Outcome) notification {
	alert := outcome.GetAlert()
	return notification{
		ID:            ident.Format(alert.GetId()),
		WatchID:       ident.Format(alert.GetWatchId()),
		ItemID:        ident.Format(alert.GetItem().GetId()),
		Kind:          nameOf(alert.GetKind()),
		Title:         textOrNull(alert.GetItem().GetTitle()),
		Price:         amountOf(alert.GetOffer().GetPrice()),
		Currency:      alert.GetOffer().GetPrice().GetCurrency(),
		PreviousPrice: amountOf(alert.GetPreviousPrice()),
		Rule:          alert.GetReason(),
		Status:        nameOf(outcome.GetDisposition()),
		Reason:        outcome.GetReason(),
		ObservedAt:    timeOf(alert.GetObservedAtMs()),
		DecidedAt:     timeOf(alert.GetDecidedAtMs()),
		UpdatedAt:     timeOf(outcome.GetAtMs()),
	}
}
