package provider

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"
)

// failureKind classifies a failed request. Its values are stored in Redis, and are the reasons of notices.
type failureKind string

const (
	badQuery   failureKind = "" // Only this query failed, and others may work.
	down       failureKind = "down"
	throttled  failureKind = "throttled"
	badKey     failureKind = "bad_key"
	quotaSpent failureKind = "quota_spent"
)

// needsAdmin reports whether the failure lasts until somebody acts on it.
func (k failureKind) needsAdmin() bool { return k == badKey || k == quotaSpent }

// isOfKey reports whether another key of the same provider may work.
func (k failureKind) isOfKey() bool { return k == throttled || k.needsAdmin() }

// requestError is a request to a provider that failed. Its text may hold the key until it is redacted.
type requestError struct {
	kind failureKind
	text string
	// status is the HTTP status of an error reply, or zero. A request with such a reply is not charged for.
	status int
	// wait is how long the provider asks to be left alone, if it says so.
	wait time.Duration
}

func (e *requestError) Error() string { return e.text }

func failureKindOf(status int) failureKind {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return badKey
	case status == http.StatusTooManyRequests:
		return throttled
	case status >= http.StatusInternalServerError, status < http.StatusBadRequest:
		return down
	default:
		return badQuery
	}
}

// errorText returns the words of a body such as {"error": "text"}, if it is one.
func errorText(body []byte) string {
	var reply struct{ Error string }
	_ = json.Unmarshal(body, &reply) // An error page from a gateway has no such text.
	return reply.Error
}

// statusOf returns the HTTP status of an error reply, and zero for any other error.
func statusOf(err error) int {
	if problem, failed := errors.AsType[*requestError](err); failed {
		return problem.status
	}
	return 0
}
