package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// maxFaults keeps a problem small, however much is wrong with the request.
const maxFaults = 20

// vagueDetail is the library's summary of any faults. It is replaced by the faults themselves.
const vagueDetail = "validation failed"

// problem is an RFC 9457 error whose words are meant for the client.
func problem(status int, format string, args ...any) *huma.ErrorModel {
	return &huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

// invalid refuses the value at a location such as "body.url".
func invalid(location, format string, args ...any) *huma.ErrorModel {
	return unprocessable(&huma.ErrorDetail{Location: location, Message: fmt.Sprintf(format, args...)})
}

func unprocessable(faults ...*huma.ErrorDetail) *huma.ErrorModel {
	refusal := problem(http.StatusUnprocessableEntity, vagueDetail)
	refusal.Errors = faults
	return refusal
}

// notFound reads the same for what does not exist and for what is someone else's.
func notFound(thing, id string) *huma.ErrorModel {
	return problem(http.StatusNotFound, "you have no %s with the id %.40q", thing, id)
}

// dependency is a server that the API needs, in words for the client.
type dependency string

const (
	redisServer      dependency = "Redis"
	brokerServer     dependency = "the broker"
	brokerOrRedis    dependency = "the broker or Redis"
	clickHouseServer dependency = "ClickHouse"
)

// outage is a failed call to a dependency. Its cause is for the log alone.
type outage struct {
	dependency dependency
	cause      error
}

func (o *outage) Error() string { return fmt.Sprintf("%s: %v", o.dependency, o.cause) }

func (o *outage) Unwrap() error { return o.cause }

// failed marks an error as the dependency's, unless it is nil or another's already.
func (d dependency) failed(err error) error {
	if _, marked := errors.AsType[*outage](err); marked || err == nil {
		return err
	}
	return &outage{dependency: d, cause: err}
}

// explain gives what the client may know of an error, and logs the rest.
func (s *server) explain(ctx context.Context, err error) *huma.ErrorModel {
	if refusal, ok := errors.AsType[*huma.ErrorModel](err); ok {
		return refusal
	}
	if clientLeft := errors.Is(ctx.Err(), context.Canceled); !clientLeft {
		s.logger.ErrorContext(ctx, "request failed", "error", err)
	}
	if down, ok := errors.AsType[*outage](err); ok {
		return problem(http.StatusServiceUnavailable, "%s is unavailable: try again shortly", down.dependency)
	}
	return problem(http.StatusInternalServerError, "the request failed: the server's log has the cause")
}

// tidyProblems gives the library's own refusals the form of ours.
func tidyProblems(ctx huma.Context, _ string, body any) (any, error) {
	if refusal, ok := body.(*huma.ErrorModel); ok {
		_, w := humago.Unwrap(ctx)
		tidy(w.Header(), refusal)
	}
	return body, nil
}

// writeProblem answers outside an operation.
func writeProblem(w http.ResponseWriter, refusal *huma.ErrorModel) {
	tidy(w.Header(), refusal)
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(refusal) // Fails only if the client has left.
}

// tidy completes a problem and its headers. Values are not echoed: they may be large or secret.
func tidy(header http.Header, refusal *huma.ErrorModel) {
	refusal.Type = "about:blank"
	header.Set("Content-Type", "application/problem+json")
	switch refusal.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "5")
	}
	if len(refusal.Errors) == 0 {
		return
	}
	refusal.Errors = refusal.Errors[:min(len(refusal.Errors), maxFaults)]
	sentences := make([]string, len(refusal.Errors))
	for i, fault := range refusal.Errors {
		fault.Value = nil
		fault.Message = cmp.Or(plainerFaults[fault.Message], fault.Message)
		if refusal.Status == http.StatusBadRequest {
			fault.Message = "not valid JSON: " + fault.Message
		}
		sentences[i] = strings.TrimPrefix(fault.Location+": "+fault.Message, ": ")
	}
	if refusal.Detail == vagueDetail {
		refusal.Detail = strings.Join(sentences, "; ")
	}
}

// plainerFaults adds the fix to those of the library's messages that lack one.
var plainerFaults = map[string]string{
	"unexpected property":     "unknown field: remove it, or look up its name in " + documentPath,
	"unknown query parameter": "unknown parameter: remove it, or look up its name in " + documentPath,
	"invalid integer":         "not a whole number: write one such as 100",
}
