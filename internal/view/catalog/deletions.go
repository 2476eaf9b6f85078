package catalog

import (
	"cmp"

	"github.com/pricetide/pricetide/schemas"
)

// Overruled gives a deletion for each record that ApplyUsers found to be an edit of something deleted.
// These must be produced: compaction keeps a key's last record, which would bring the thing back.
func Overruled(records []Versioned[*schemas.UserEvent], deleted []bool) []*schemas.UserEvent {
	var deletions []*schemas.UserEvent
	for i, record := range records {
		if deleted[i] && !isDeletion(record.Event) {
			deletions = append(deletions, deletionOf(record.Event))
		}
	}
	return deletions
}

// deletionOf gives the record that deletes an event's user, token or channel.
func deletionOf(event *schemas.UserEvent) *schemas.UserEvent {
	owner := ownerOf(event)
	switch {
	case event.GetToken() != nil:
		return tokenEvent(&schemas.Token{Sha256: event.GetToken().GetSha256(), UserId: owner, Deleted: true})
	case event.GetChannel() != nil:
		return channelDeletion(owner, event.GetChannel().GetId())
	default:
		return userDeletion(owner)
	}
}

func ownerOf(event *schemas.UserEvent) uint64 {
	return cmp.Or(event.GetUser().GetId(), event.GetToken().GetUserId(), event.GetChannel().GetUserId())
}
