package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Lags gives, by stage, how many records it has yet to finish. The broker is
// asked, so a stage that has stopped is counted too.
func (p *Pipeline) Lags(ctx context.Context) (map[string]int64, error) {
	listed, err := p.admin.ListGroups(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the stages: %w", err)
	}
	prefix := p.group("")
	groups := slices.DeleteFunc(listed.Groups(), func(group string) bool { return !strings.HasPrefix(group, prefix) })
	lags := make(map[string]int64, len(groups))
	if len(groups) == 0 {
		return lags, nil // To the broker, no names would mean all groups.
	}
	described, err := p.admin.Lag(ctx, groups...)
	if err != nil {
		return nil, fmt.Errorf("measure the stages' lag: %w", err)
	}
	for group, lag := range described {
		if err := lag.Error(); err != nil {
			return nil, fmt.Errorf("measure the lag of %s: %w", group, err)
		}
		lags[strings.TrimPrefix(group, prefix)] = lag.Lag.Total()
	}
	return lags, nil
}
