package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"
	_ "time/tzdata" // So that every machine knows the same zones.

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

const deleteUserTimeout = time.Minute

// User is an account as the API shows it.
type User struct {
	UserID     string      `json:"user_id"`
	Name       string      `json:"name"`
	Admin      bool        `json:"admin"`
	TimeZone   string      `json:"time_zone"`
	QuietHours *QuietHours `json:"quiet_hours"`
	Hourly     bool        `json:"hourly"`
	CreatedAt  *time.Time  `json:"created_at"`
}

type createdUser struct {
	User
	Token string `json:"token" doc:"Shown only this once."`
}

type newUser struct {
	Name  string `json:"name" doc:"Unique in any letter case: up to 64 letters, digits and . _ @ + -"`
	Admin bool   `json:"admin,omitempty"`
}

type userEdit struct {
	TimeZone   *string               `json:"time_zone,omitempty" maxLength:"64" example:"Europe/Vienna" doc:"An IANA name. Daily limits count in it."`
	QuietHours clearable[QuietHours] `json:"quiet_hours,omitzero" doc:"Null means none."`
	Hourly     *bool                 `json:"hourly,omitempty" doc:"Keep messages at least an hour apart."`
}

type createUserRequest struct{ Body newUser }

type editUserRequest struct {
	OnBehalf
	Body userEdit
}

func (s *server) registerUsers() {
	register(s, s.getUser,
		newOperation("GET /v1/me", "get-me", "Show your account"))
	register(s, s.editUser,
		newOperation("PATCH /v1/me", "edit-me", "Change your account"))
	register(s, s.deleteUser,
		newOperation("DELETE /v1/me", "delete-me", "Delete your account and its data"))
	register(s, s.createUser,
		newOperation("POST /v1/users", "create-user", "Add a user").withStatus(http.StatusCreated).forAdmins())
}

func (s *server) getUser(ctx context.Context, who caller, in *OnBehalf) (*reply[User], error) {
	user, err := s.userFor(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	return &reply[User]{userOf(user)}, nil
}

func (s *server) editUser(ctx context.Context, who caller, in *editUserRequest) (*reply[User], error) {
	user, err := s.userFor(ctx, who, in.OnBehalf)
	if err != nil {
		return nil, err
	}
	unlock, err := s.lock(ctx, user.GetId())
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Read the user again under the lock, so that the edit starts from the newest record.
	user, err = s.catalog.User(ctx, user.GetId())
	if err != nil {
		return nil, accountFailed(err)
	}
	if err := in.Body.applyTo(user); err != nil {
		return nil, err
	}
	if err := s.writer.PutUser(ctx, user); err != nil {
		return nil, accountFailed(err)
	}
	return &reply[User]{userOf(user)}, nil
}

func (e userEdit) applyTo(user *schemas.User) error {
	if zone := e.TimeZone; zone != nil {
		if _, err := time.LoadLocation(*zone); err != nil || *zone == "Local" {
			return invalid("body.time_zone", "%q is not a time zone: use an IANA name such as Europe/Vienna", *zone)
		}
		user.TimeZone = *zone
	}
	if e.Hourly != nil {
		user.Hourly = *e.Hourly
	}
	if !e.QuietHours.given {
		return nil
	}
	return e.QuietHours.value.applyTo(user)
}

func (s *server) deleteUser(ctx context.Context, who caller, in *OnBehalf) (*noContent, error) {
	user, err := s.userFor(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	// Finish even if the client disconnects, so that no account is left half deleted.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteUserTimeout)
	defer cancel()
	return &noContent{}, accountFailed(s.writer.DeleteUser(ctx, user.GetId()))
}

// accountFailed translates the error of a change to an account. It returns nil for nil.
func accountFailed(err error) error {
	if errors.Is(err, catalog.ErrNotFound) {
		return problem(http.StatusNotFound, "the account has just been deleted")
	}
	return brokerOrRedis.failed(err)
}

func (s *server) createUser(ctx context.Context, _ caller, in *createUserRequest) (*reply[createdUser], error) {
	user, token, err := s.writer.AddUser(ctx, in.Body.Name, in.Body.Admin)
	switch {
	case errors.Is(err, catalog.ErrInvalid):
		return nil, invalid("body.name", "%v", err)
	case errors.Is(err, catalog.ErrNameTaken):
		return nil, problem(http.StatusConflict, "name: %q is taken: choose another", in.Body.Name)
	case err != nil:
		return nil, brokerOrRedis.failed(err)
	}
	return &reply[createdUser]{createdUser{User: userOf(user), Token: token}}, nil
}

func userOf(user *schemas.User) User {
	return User{
		UserID:     ident.Format(user.GetId()),
		Name:       user.GetName(),
		Admin:      user.GetAdmin(),
		TimeZone:   cmp.Or(user.GetTimeZone(), "UTC"),
		QuietHours: quietHoursOf(user.GetQuietHours()),
		Hourly:     user.GetHourly(),
		CreatedAt:  timeOf(user.GetCreatedAtMs()),
	}
}
