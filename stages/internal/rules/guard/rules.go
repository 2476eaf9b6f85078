package guard

import "github.com/pricetide/pricetide/internal/config"

// Rules are the settings that say which prices are held, and for how long.
type Rules config.Guard
