package catalog

import (
	"cmp"

	"github.com/pricetide/pricetide/schemas"
)

// DeletionsForLateEdits returns a deletion for each record that ApplyUsers found to be an edit of something deleted.
// The caller must publish them. Compaction keeps a key's last record, so the edit would otherwise undo the deletion.
func DeletionsForLateEdits(records []Versioned[*schemas.UserEvent], deleted []bool) []*schemas.UserEvent {
	var deletions []*schemas.UserEvent
	for i, record := range records {
		if deleted[i] && !isDeletion(record.Event) {
			deletions = append(deletions, deletionOf(record.Event))
		}
	}
	return deletions
}

// deletionOf returns the record that deletes an event's user, token or channel.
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

func isDeletion(event *schemas.UserEvent) bool {
	return event.GetUser().GetDeleted() || event.GetToken().GetDeleted() || event.GetChannel().GetDeleted()
}

func userEvent(user *schemas.User) *schemas.UserEvent {
	return &schemas.UserEvent{Event: &schemas.UserEvent_User{User: user}}
}

func tokenEvent(token *schemas.Token) *schemas.UserEvent {
	return &schemas.UserEvent{Event: &schemas.UserEvent_Token{Token: token}}
}

func channelEvent(channel *schemas.Channel) *schemas.UserEvent {
	return &schemas.UserEvent{Event: &schemas.UserEvent_Channel{Channel: channel}}
}

func userDeletion(userID uint64) *schemas.UserEvent {
	return userEvent(&schemas.User{Id: userID, Deleted: true})
}

func channelDeletion(userID, id uint64) *schemas.UserEvent {
	return channelEvent(&schemas.Channel{Id: id, UserId: userID, Deleted: true})
}

// revocations returns the records that delete tokens.
func revocations(tokens []*schemas.Token) []*schemas.UserEvent {
	events := make([]*schemas.UserEvent, len(tokens))
	for i, token := range tokens {
		events[i] = tokenEvent(&schemas.Token{Sha256: token.GetSha256(), UserId: token.GetUserId(), Deleted: true})
	}
	return events
}
