package notify

import (
	"sync"
	"time"
	_ "time/tzdata" // Users' time zones must work on a machine without a zone database.

	"github.com/pricetide/pricetide/schemas"
)

// zones caches time zones, since loading one parses the zone database. The API admits only known names.
type zones struct{ byName sync.Map }

func (z *zones) of(user *schemas.User) *time.Location {
	cached, _ := z.byName.Load(user.GetTimeZone())
	if zone, ok := cached.(*time.Location); ok {
		return zone
	}
	zone, err := time.LoadLocation(user.GetTimeZone())
	if err != nil {
		return time.UTC
	}
	z.byName.Store(user.GetTimeZone(), zone)
	return zone
}
