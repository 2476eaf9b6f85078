package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// An account is read whole at every request, so it is kept small.
// Concurrent requests may pass these limits by a few.
const (
	// MaxChannels is the most channels that a user has.
	MaxChannels = 20
	// MaxTokens is the most tokens without an expiry that a user has, and also the most with one.
	MaxTokens = 20
)

// claimTTL is how long a name stays reserved if the process that is adding it dies.
const claimTTL = time.Minute

var (
	// ErrNameTaken means that a user has, had or is just being given a name.
	ErrNameTaken = errors.New("the name is taken")
	// ErrLimit means that a user has as many channels or tokens as is allowed.
	ErrLimit = errors.New("limit reached")
)

// AddUser creates a user and returns their first token. Names are unique, whatever their letter case.
func (w *Writer) AddUser(ctx context.Context, name string, admin bool) (*schemas.User, string, error) {
	if err := validateName(name); err != nil {
		return nil, "", err
	}
	user := &schemas.User{Id: UserID(name), Name: name, Admin: admin, CreatedAtMs: time.Now().UnixMilli()}
	token, record := newToken(&schemas.Token{UserId: user.GetId()}, user.GetCreatedAtMs())
	err := w.withFreeName(ctx, user.GetId(), func(ctx context.Context) error {
		return w.putUserEvents(ctx, userEvent(user), tokenEvent(record))
	})
	if err != nil {
		return nil, "", fmt.Errorf("adding user %q: %w", name, err)
	}
	return user, token, nil
}

// withFreeName runs add if no user has or had the id, and keeps others from taking the id meanwhile.
func (w *Writer) withFreeName(ctx context.Context, userID uint64, add func(context.Context) error) error {
	// Finish well before the claim expires, so that the deferred release cannot delete another process's claim.
	ctx, cancel := context.WithTimeout(ctx, claimTTL/2)
	defer cancel()
	claimed, err := w.catalog.redis.SetNX(ctx, claimKey(userID), 1, claimTTL).Result()
	if err != nil {
		return err
	}
	if !claimed {
		return ErrNameTaken
	}
	defer w.catalog.redis.Del(context.WithoutCancel(ctx), claimKey(userID))

	accounts, err := w.catalog.accounts(ctx, []uint64{userID})
	if err != nil {
		return err
	}
	if accounts[0].user != nil {
		return ErrNameTaken
	}
	return add(ctx)
}

// PutUser replaces a user's record. The name may change in letter case only.
func (w *Writer) PutUser(ctx context.Context, user *schemas.User) error {
	err := w.putUserEvents(ctx, userEvent(user))
	if errors.Is(err, ErrNotFound) {
		// Compaction keeps the last record, which must not bring a deleted user back.
		return errors.Join(err, w.putUserEvents(ctx, userDeletion(user.GetId())))
	}
	return err
}

// PutChannel creates or replaces a channel. It returns ErrLimit past MaxChannels,
// and ErrNotFound if there is no such user or the channel has been deleted.
func (w *Writer) PutChannel(ctx context.Context, channel *schemas.Channel) error {
	channels, err := w.catalog.Channels(ctx, channel.GetUserId())
	if err != nil {
		return err
	}
	if len(channels) >= MaxChannels && !hasChannel(channels, channel.GetId()) {
		return fmt.Errorf("%w: a user has at most %d channels, so delete one first", ErrLimit, MaxChannels)
	}
	err = w.putUserEvents(ctx, channelEvent(channel))
	if errors.Is(err, ErrNotFound) {
		// Compaction keeps the last record, which must not bring a deleted channel back.
		return errors.Join(err, w.putUserEvents(ctx, channelDeletion(channel.GetUserId(), channel.GetId())))
	}
	return err
}

// DeleteChannel deletes one of a user's channels for good, or returns ErrNotFound.
func (w *Writer) DeleteChannel(ctx context.Context, userID, id uint64) error {
	channels, err := w.catalog.Channels(ctx, userID)
	if err != nil {
		return err
	}
	if !hasChannel(channels, id) {
		return ErrNotFound
	}
	return w.putUserEvents(ctx, channelDeletion(userID, id))
}

// putUserEvents publishes records and applies them. It returns ErrNotFound if one edits something deleted.
func (w *Writer) putUserEvents(ctx context.Context, events ...*schemas.UserEvent) error {
	for _, event := range events {
		if err := ValidateUserEvent(event); err != nil {
			return err
		}
	}
	positions, err := pipeline.Users.Publish(ctx, w.pipeline, events...)
	if err != nil {
		return err
	}
	deleted, err := w.catalog.ApplyUsers(ctx, versioned(events, positions))
	if err != nil {
		return err
	}
	for i, event := range events {
		if deleted[i] && !isDeletion(event) {
			return ErrNotFound
		}
	}
	return nil
}

func hasChannel(channels []*schemas.Channel, id uint64) bool {
	return slices.ContainsFunc(channels, func(channel *schemas.Channel) bool { return channel.GetId() == id })
}
