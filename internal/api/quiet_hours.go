package api

import (
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pricetide/pricetide/schemas"
)

const minutesPerHour = 60

// QuietHours is when a user gets no messages, in their time zone. It may span midnight.
type QuietHours struct {
	From string `json:"from" example:"22:00"`
	To   string `json:"to" example:"07:00"`
}

// TransformSchema implements huma.SchemaTransformer. It allows null, which means no quiet hours.
func (QuietHours) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Nullable = true
	return schema
}

func quietHoursOf(stored *schemas.QuietHours) *QuietHours {
	if stored == nil {
		return nil
	}
	clock := func(minute int32) string {
		return fmt.Sprintf("%02d:%02d", minute/minutesPerHour, minute%minutesPerHour)
	}
	return &QuietHours{From: clock(stored.GetFromMinute()), To: clock(stored.GetToMinute())}
}

// applyTo sets a user's quiet hours. A nil receiver removes them.
func (q *QuietHours) applyTo(user *schemas.User) error {
	if q == nil {
		user.QuietHours = nil
		return nil
	}
	from, err := minuteOfDay("body.quiet_hours.from", q.From)
	if err != nil {
		return err
	}
	to, err := minuteOfDay("body.quiet_hours.to", q.To)
	if err != nil {
		return err
	}
	if from == to {
		return invalid("body.quiet_hours", "they end when they start: give two different times, or null for none")
	}
	user.QuietHours = &schemas.QuietHours{FromMinute: from, ToMinute: to}
	return nil
}

func minuteOfDay(location, text string) (int32, error) {
	at, err := time.Parse("15:04", text)
	if err != nil {
		return 0, invalid(location, "%.20q is not a time of day: write one from 00:00 to 23:59", text)
	}
	return int32(at.Hour()*minutesPerHour + at.Minute()), nil
}
