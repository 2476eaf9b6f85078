package catalog

import (
	"context"

	"github.com/pricetide/pricetide/schemas"
)

// DeleteUser deletes a user with their watches, channels and tokens. The name stays taken.
// The watches go first, so that after a failure the user still has a token to try again with.
func (w *Writer) DeleteUser(ctx context.Context, userID uint64) error {
	if err := w.deleteWatchesOf(ctx, userID); err != nil {
		return err
	}
	found, err := w.catalog.account(ctx, userID)
	if err != nil {
		return err
	}
	var events []*schemas.UserEvent
	for _, channel := range found.channels {
		events = append(events, channelDeletion(userID, channel.GetId()))
	}
	events = append(append(events, userDeletion(userID)), revocations(found.tokens)...)
	if err := w.putUserEvents(ctx, events...); err != nil {
		return err
	}
	// Once more, for those that another request made meanwhile.
	return w.deleteWatchesOf(ctx, userID)
}

func (w *Writer) deleteWatchesOf(ctx context.Context, userID uint64) error {
	for _, list := range [...]string{productList, routeList} {
		for cursor, more := "", true; more; more = cursor != "" {
			watches, next, err := w.catalog.page(ctx, userID, list, cursor, MaxPage)
			if err == nil && len(watches) > 0 {
				err = w.DeleteWatches(ctx, watches)
			}
			if err != nil {
				return err
			}
			cursor = next
		}
	}
	return nil
}

// DeletedUsers gives those of the users who have been deleted, in one round trip.
func (c *Catalog) DeletedUsers(ctx context.Context, userIDs []uint64) ([]uint64, error) {
	accounts, err := c.accounts(ctx, userIDs)
	var deleted []uint64
	for i, found := range accounts {
		if found.user.GetDeleted() {
			deleted = append(deleted, userIDs[i])
		}
	}
	return deleted, err
}

func userDeletion(userID uint64) *schemas.UserEvent {
	return userEvent(&schemas.User{Id: userID, Deleted: true})
}
