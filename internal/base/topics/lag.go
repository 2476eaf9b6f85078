package topics

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Lags gives how many records each stage has yet to finish.
// It asks the broker, so it includes stages that are not running.
func (c *Client) Lags(ctx context.Context) (map[string]int64, error) {
	listed, err := c.admin.ListGroups(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the stages: %w", err)
	}
	prefix := c.Group("")
	isForeign := func(group string) bool { return !strings.HasPrefix(group, prefix) }
	groups := slices.DeleteFunc(listed.Groups(), isForeign)
	lags := make(map[string]int64, len(groups))
	if len(groups) == 0 {
		return lags, nil // To the broker, no names would mean all groups.
	}
	described, err := c.admin.Lag(ctx, groups...)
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
