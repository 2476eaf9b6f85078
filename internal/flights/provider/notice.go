package provider

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const remindAfter = 24 * time.Hour

// advise says which key is at fault, by its place in the list, and what to do.
func (a *account) advise(key config.Secret, problem *requestError) string {
	which := fmt.Sprintf("Key %d in flights.%s.keys", slices.Index(a.keys, key)+1, a.name)
	if problem.trouble == quotaSpent {
		return fmt.Sprintf("%s has spent its quota (%s). Raise the plan, add a key, or wait for it to renew.", which, problem.text)
	}
	return fmt.Sprintf("%s is refused (%s). Replace it.", which, problem.text)
}

// announce tells every admin, and the log, once a day for each key.
func (p *Pool) announce(ctx context.Context, a *account, key config.Secret, problem *requestError) error {
	told := a.stateKey(key) + ":told:" + string(problem.trouble)
	first, err := p.pipeline.Redis().SetNX(ctx, told, 1, time.Minute).Result()
	if err != nil || !first {
		return err
	}
	p.pipeline.Logger().WarnContext(ctx, "a fare provider refuses searches", "provider", a.name, "reason", problem.trouble, "detail", problem.text)
	admins, err := catalog.New(p.pipeline.Redis()).Admins(ctx)
	if err != nil || len(admins) == 0 {
		return err
	}
	now := time.Now().UnixMilli()
	notices := make([]*schemas.Alert, len(admins))
	for i, admin := range admins {
		notices[i] = &schemas.Alert{
			Id:     ident.Derive("notice", told, ident.Pack(admin, uint64(now))),
			UserId: admin, Kind: schemas.AlertKind_ALERT_KIND_PROVIDER_FAILING, Item: &schemas.Item{Store: a.name},
			Reason: string(problem.trouble), Detail: problem.text, ObservedAtMs: now, DecidedAtMs: now,
		}
	}
	if _, err := pipeline.Alerts.Publish(ctx, p.pipeline, notices...); err != nil {
		return err
	}
	// Until now the mark was short-lived, so that a crash could not lose the notice.
	return p.pipeline.Redis().Expire(ctx, told, remindAfter).Err()
}
