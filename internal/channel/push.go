package channel

import (
	"encoding/json"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxPushBytes is well under every service's 4096, which some reach only after wrapping a payload in their own.
	maxPushBytes      = 2500
	maxPushTitleRunes = 200
	maxPushLinkBytes  = 1000
	// pushLife is how long a service keeps a message for a device that is off. An older price is no news.
	pushLife = 24 * time.Hour
)

// push is a message for a lock screen, and the payload of Web Push.
type push struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	URL   string `json:"url,omitempty"`
	// Tag is the same on every attempt, so that a repeat replaces the first on the device.
	Tag string `json:"tag"`
}

func pushOf(message *schemas.Message, publicURL string) push {
	words := briefOf(message, publicURL)
	p := push{Title: clipRunes(words.title, maxPushTitleRunes), Body: clipRunes(words.body, maxPushBytes), Tag: ident.Format(message.GetId())}
	if len(encodeJSON(words.link)) <= maxPushLinkBytes {
		p.URL = words.link
	}
	for runes := len([]rune(p.Body)); runes > 1 && len(encodeJSON(p)) > maxPushBytes; {
		runes = max(runes*9/10, 1)
		p.Body = clipRunes(p.Body, runes)
	}
	return p
}

func clipRunes(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// encodeJSON is for this package's structs of strings and numbers, which always encode.
func encodeJSON[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
