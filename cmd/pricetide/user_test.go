package main

import (
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
)

func TestUserCommands(t *testing.T) {
	p := enginetest.Pipeline(t)
	ctx, writer, view := t.Context(), catalog.NewWriter(p), catalog.New(p.Redis())
	issued := func(token string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	isAdmin := func(token string) bool {
		user, _, err := view.Identify(ctx, token)
		return err == nil && user.GetAdmin()
	}

	first := issued((&userAddCommand{Name: "operator", Admin: true}).issue(ctx, writer))
	second := issued((&userTokenCommand{Name: "operator"}).issue(ctx, writer))
	if !isAdmin(first) || !isAdmin(second) {
		t.Error("both tokens should be the admin's")
	}
	third := issued((&userTokenCommand{Name: "operator", Revoke: true}).issue(ctx, writer))
	if isAdmin(first) || isAdmin(second) || !isAdmin(third) {
		t.Error("only the newest token should be left after --revoke")
	}

	if _, err := (&userAddCommand{Name: "operator"}).issue(ctx, writer); err == nil || !strings.Contains(err.Error(), "user token operator") {
		t.Errorf("a taken name gave %v, want a pointer to user token", err)
	}
	if _, err := (&userTokenCommand{Name: "nobody"}).issue(ctx, writer); err == nil || !strings.Contains(err.Error(), "user add") {
		t.Errorf("an unknown name gave %v, want a pointer to user add", err)
	}
}

func TestOnlyTheFirstStartPrintsALink(t *testing.T) {
	p := enginetest.Pipeline(t)
	var first, second strings.Builder
	for _, out := range []*strings.Builder{&first, &second} {
		if err := welcome(t.Context(), out, p, "http://localhost:8080", ""); err != nil {
			t.Fatal(err)
		}
	}
	_, rest, _ := strings.Cut(first.String(), "http://localhost:8080/#token=")
	token, _, _ := strings.Cut(rest, "\n")
	if user, _, err := catalog.New(p.Redis()).Identify(t.Context(), token); err != nil || !user.GetAdmin() || user.GetName() != "owner" {
		t.Errorf("%q signs in %v (%v)", first.String(), user, err)
	}
	if later := second.String(); strings.Contains(later, "#token") || !strings.Contains(later, "user link owner") {
		t.Errorf("a later start prints %q", later)
	}
}
