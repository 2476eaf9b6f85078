package api

import (
	"context"
	"net/http"
	"slices"
	"time"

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

func (s *server) registerImport() {
	op := newOperation("POST /v1/watches/import", "import-watches", "Watch everything in a CSV file or a list of links")
	op.MaxBodyBytes = maxListBytes
	op.SkipValidateBody = true
	register(s, s.importWatches, op)
}

// importWatches skips the items that the user already watches, so a list can be sent again.
func (s *server) importWatches(ctx context.Context, who caller, in *importRequest) (*reply[importReport], error) {
	user, err := s.userFor(ctx, who, in.OnBehalf)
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

	batch, err := s.newWatchImport(ctx, user.GetId())
	if err != nil {
		return nil, err
	}
	results := make([]importedRow, len(list.Rows))
	for i, row := range list.Rows {
		results[i] = batch.add(row)
	}
	if err := batch.save(ctx); err != nil {
		return nil, err
	}
	report := importReport{Results: results, IgnoredColumns: append([]string{}, list.Ignored...)}
	return &reply[importReport]{report}, nil
}

// watchImport collects the new watches of one import.
type watchImport struct {
	*server
	userID uint64
	now    time.Time
	// watchIDs holds the id of the user's oldest watch on each item, the added ones included.
	watchIDs map[uint64]uint64
	// room is how many watches the import may add.
	room  int
	added []*schemas.Watch
}

func (s *server) newWatchImport(ctx context.Context, userID uint64) (*watchImport, error) {
	watches, err := s.allWatches(ctx, userID)
	if err != nil {
		return nil, err
	}
	watchIDs := make(map[uint64]uint64, len(watches))
	for _, watch := range slices.Backward(watches) {
		watchIDs[catalog.SubjectOf(watch)] = watch.GetId()
	}
	count, err := s.catalog.CountWatches(ctx, userID)
	if err != nil {
		return nil, redisServer.failed(err)
	}
	room := s.config.Limits.WatchesPerUser - count
	return &watchImport{server: s, userID: userID, now: time.Now(), watchIDs: watchIDs, room: room}, nil
}

// add collects the watch that a row describes, unless the row is bad or its item is watched already.
func (w *watchImport) add(row importer.ListRow) importedRow {
	refuse := func(err error) importedRow {
		return importedRow{Row: row.Line, URL: row.URL, Status: "refused", Error: new(rowError(err))}
	}
	watch, err := w.watchFromRow(w.userID, row, w.now)
	if err != nil {
		return refuse(err)
	}
	itemID := catalog.SubjectOf(watch)
	if existing, watched := w.watchIDs[itemID]; watched {
		return importedRow{Row: row.Line, URL: row.URL, Status: "exists", WatchID: idOrNull(existing)}
	}
	if len(w.added) >= w.room {
		return refuse(w.tooManyWatches())
	}
	w.watchIDs[itemID] = watch.GetId()
	w.added = append(w.added, watch)
	return importedRow{Row: row.Line, URL: row.URL, Status: "added", WatchID: idOrNull(watch.GetId())}
}

// save writes the collected watches.
func (w *watchImport) save(ctx context.Context) error {
	known, err := w.latest.Items(ctx, mapSlice(w.added, catalog.SubjectOf))
	if err != nil {
		return redisServer.failed(err)
	}
	for _, watch := range w.added {
		pinCurrency(watch.GetTarget(), known[catalog.SubjectOf(watch)])
	}
	return brokerOrRedis.failed(w.writer.PutWatches(ctx, w.added))
}
