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
	events = append(events, userDeletion(userID))
	events = append(events, revocations(found.tokens)...)
	if err := w.putUserEvents(ctx, events...); err != nil {
		return err
	}
	// Another request may have added watches meanwhile.
	return w.deleteWatchesOf(ctx, userID)
}

func (w *Writer) deleteWatchesOf(ctx context.Context, userID uint64) error {
	if err := w.deleteList(ctx, userID, productList); err != nil {
		return err
	}
	return w.deleteList(ctx, userID, routeList)
}

// deleteList deletes a user's watches of one kind, a page at a time.
func (w *Writer) deleteList(ctx context.Context, userID uint64, list string) error {
	for cursor := ""; ; {
		watches, next, err := w.catalog.page(ctx, userID, list, cursor, MaxPage)
		if err == nil && len(watches) > 0 {
			err = w.DeleteWatches(ctx, watches)
		}
		if err != nil || next == "" {
			return err
		}
		cursor = next
	}
}
