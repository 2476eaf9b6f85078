package channel

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

const linkKeyBytes = 16

// EmailAction is something that the reader of an email can do by a link, without signing in.
type EmailAction string

// The actions, as their links spell them.
const (
	Confirm     EmailAction = "confirm"
	Unsubscribe EmailAction = "unsubscribe"
)

// Pattern is the path of the action's links, with the wildcards user, channel and key.
func (a EmailAction) Pattern() string { return a.path("{user}", "{channel}", "{key}") }

// Allows reports whether key is the one that was mailed to the channel for this action.
func (a EmailAction) Allows(to *schemas.Channel, key string) bool {
	hasLinks := to.GetKind() == schemas.ChannelKind_CHANNEL_KIND_EMAIL && to.GetSecret() != ""
	return hasLinks && hmac.Equal([]byte(key), []byte(a.key(to)))
}

func (a EmailAction) link(publicURL string, to *schemas.Channel) string {
	if publicURL == "" || to.GetSecret() == "" {
		return ""
	}
	path := a.path(ident.Format(to.GetUserId()), ident.Format(to.GetId()), a.key(to))
	return strings.TrimRight(publicURL, "/") + path
}

func (a EmailAction) path(user, channel, key string) string {
	return fmt.Sprintf("/v1/email/%s/%s/%s/%s", a, user, channel, key)
}

// key differs by action, so that a forwarded alert cannot be used to subscribe its address again.
func (a EmailAction) key(to *schemas.Channel) string {
	mac := hmac.New(sha256.New, []byte(to.GetSecret()))
	mac.Write([]byte(a))
	return hex.EncodeToString(mac.Sum(nil)[:linkKeyBytes])
}
