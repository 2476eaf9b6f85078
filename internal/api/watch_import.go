package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/importer"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

const maxListBytes = 8 << 20

type importRequest struct {
	OnBehalf
	RawBody []byte `contentType:"text/csv"`
}

type importedRow struct {
	Row     int     `json:"row" doc:"Its line in the list, from 1."`
	URL     string  `json:"url"`
	Status  string  `json:"status" enum:"added,exists,refused"`
	WatchID *string `json:"watch_id"`
	Error   *string `json:"error"`
}

type importReport struct {
	Results        []importedRow `json:"results" nullable:"false"`
	IgnoredColumns []string      `json:"ignored_columns" nullable:"false"`
}

func (s *server) routeImport() {
	op := describe("POST /v1/watches/import", "import-watches", "Watch everything in a CSV file or a list of links")
	op.MaxBodyBytes, op.SkipValidateBody = maxListBytes, true
	route(s, op, s.importWatches)
}

// importWatches adds nothing for an item that the user watches, so a list can be sent again.
func (s *server) importWatches(ctx context.Context, who caller, in *importRequest) (*reply[importReport], error) {
	user, err := s.owner(ctx, who, in.OnBehalf)
	if err != nil {
		return nil, err
	}
	list, err := importer.ReadList(in.RawBody)
	if err != nil {
		return nil, problem(http.StatusUnprocessableEntity, "%v", err)
	}
	unlock, err := s.lock(ctx, user.GetId())
	if err != nil {
		return nil, err
	}
	defer unlock()
	watchOn, room, err := s.watchesBySubject(ctx, user.GetId())
	if err != nil {
		return nil, err
	}

	var added []*schemas.Watch
	now := time.Now()
	results := convert(list.Rows, func(row importer.ListRow) importedRow {
		result := importedRow{Row: row.Line, URL: row.URL, Status: "exists"}
		watch, err := s.listedWatch(user.GetId(), row, now)
		subject := catalog.SubjectOf(watch)
		if err == nil && watchOn[subject] == 0 && len(added) >= room {
			err = s.tooManyWatches()
		}
		if err != nil {
			result.Status, result.Error = "refused", new(rowFault(err))
			return result
		}
		if watchOn[subject] == 0 {
			result.Status, watchOn[subject], added = "added", watch.GetId(), append(added, watch)
		}
		result.WatchID = new(ident.Format(watchOn[subject]))
		return result
	})
	known, err := s.latest.Items(ctx, convert(added, catalog.SubjectOf))
	if err != nil {
		return nil, redisServer.failed(err)
	}
	for _, watch := range added {
		pinCurrency(watch.GetTarget(), known[catalog.SubjectOf(watch)])
	}
	report := importReport{Results: results, IgnoredColumns: append([]string{}, list.Ignored...)}
	return &reply[importReport]{report}, brokerOrRedis.failed(s.writer.PutWatches(ctx, added))
}

// watchesBySubject gives the id of a user's watch on each product, and how many more they may have.
func (s *server) watchesBySubject(ctx context.Context, userID uint64) (ids map[uint64]uint64, room int, err error) {
	watches, err := s.allWatches(ctx, userID)
	if err != nil {
		return nil, 0, err
	}
	ids = make(map[uint64]uint64, len(watches))
	for _, watch := range slices.Backward(watches) {
		ids[catalog.SubjectOf(watch)] = watch.GetId()
	}
	count, err := s.catalog.CountWatches(ctx, userID)
	return ids, s.limits.WatchesPerUser - count, redisServer.failed(err)
}

func (s *server) listedWatch(userID uint64, row importer.ListRow, now time.Time) (*schemas.Watch, error) {
	if row.Problem != nil {
		return nil, row.Problem
	}
	item, err := s.listedItem(row)
	if err != nil {
		return nil, err
	}
	settings, err := listedSettings(row)
	if err != nil {
		return nil, err
	}
	watch := &schemas.Watch{Id: catalog.NewWatchID(userID, item.GetId()), UserId: userID, Item: item, CreatedAtMs: now.UnixMilli()}
	if err := settings.applyTo(watch, now); err != nil {
		return nil, err
	}
	return watch, catalog.ValidateWatch(watch)
}

func (s *server) listedItem(row importer.ListRow) (*schemas.Item, error) {
	switch {
	case row.URL != "":
		return s.itemByURL(row.URL, row.Selector)
	case row.Store != "" && row.SKU != "":
		return itemBySKU(row.Store, row.SKU)
	}
	return nil, errors.New("the row names no product: give a url, or store with sku")
}

func listedSettings(row importer.ListRow) (settings WatchSettings, err error) {
	if row.Target != "" {
		settings.TargetPrice, settings.Currency = givenAs(numeral(row.Target)), givenAs(row.Currency)
	}
	if settings.Paused, err = yesOrNo("paused", row.Paused); err != nil {
		return settings, err
	}
	if settings.BackInStock, err = yesOrNo("back_in_stock", row.BackInStock); err != nil {
		return settings, err
	}
	if row.ExpiresAt != "" {
		at, err := parseBound("expires_at", row.ExpiresAt, oneDay)
		if err != nil {
			return settings, fmt.Errorf("expires_at: %.40q is not a date or a time: write 2030-03-01 or 2030-03-01T14:30:00Z", row.ExpiresAt)
		}
		settings.ExpiresAt = givenAs(at)
	}
	var kinds []named[schemas.ChannelKind]
	for name := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(row.Channels, ",", " "))) {
		kind := named[schemas.ChannelKind](name)
		if kind.value() == schemas.ChannelKind_CHANNEL_KIND_UNSPECIFIED {
			return settings, fmt.Errorf("notification_channels: %.40q is not a kind of channel: use some of %v", name, enum.Names[schemas.ChannelKind]())
		}
		kinds = append(kinds, kind)
	}
	settings.NotificationChannels = givenAs(kinds)
	return settings, nil
}

func givenAs[T any](value T) clearable[T] { return clearable[T]{given: true, value: &value} }

func yesOrNo(column, cell string) (*bool, error) {
	switch strings.ToLower(cell) {
	case "true", "yes", "y", "1":
		return new(true), nil
	case "false", "no", "n", "0", "":
		return new(false), nil
	}
	return nil, fmt.Errorf("%s: %.40q is neither true nor false: write one of those", column, cell)
}

// rowFault names a column where a refusal names a field of the body.
func rowFault(err error) string {
	if refusal, ok := errors.AsType[*huma.ErrorModel](err); ok && len(refusal.Errors) > 0 {
		return strings.TrimPrefix(refusal.Errors[0].Location, "body.") + ": " + refusal.Errors[0].Message
	}
	return err.Error()
}
