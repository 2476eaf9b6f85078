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

const (
	// maxErrorDetails keeps a problem small, however much is wrong with the request.
	maxErrorDetails = 20
	// genericDetail is huma's summary of any invalid request. normalizeProblem replaces it with the errors themselves.
	genericDetail = "validation failed"
	// outageRetrySeconds is the Retry-After of a 503 response.
	outageRetrySeconds = "5"
)

// problem returns an RFC 9457 error, whose text is shown to the client.
func problem(status int, format string, args ...any) *huma.ErrorModel {
	return &huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

// invalid refuses the value at a location such as "body.url".
func invalid(location, format string, args ...any) *huma.ErrorModel {
	return unprocessable(&huma.ErrorDetail{Location: location, Message: fmt.Sprintf(format, args...)})
}

// unprocessable returns a 422 problem that lists what is wrong with a request.
func unprocessable(details ...*huma.ErrorDetail) *huma.ErrorModel {
	refusal := problem(http.StatusUnprocessableEntity, genericDetail)
	refusal.Errors = details
	return refusal
}

// notFound returns a 404 problem. It reads the same whether the resource does not exist or is another user's.
func notFound(noun, id string) *huma.ErrorModel {
	return problem(http.StatusNotFound, "you have no %s with the id %.40q", noun, id)
}

// problemFor returns the problem that the client is shown for an error, and logs an error that it hides.
func (s *server) problemFor(ctx context.Context, err error) *huma.ErrorModel {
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

// normalizeHumaProblems applies normalizeProblem to every problem that huma writes, its own included.
func normalizeHumaProblems(ctx huma.Context, _ string, body any) (any, error) {
	if refusal, ok := body.(*huma.ErrorModel); ok {
		_, w := humago.Unwrap(ctx)
		normalizeProblem(w.Header(), refusal)
	}
	return body, nil
}

// writeProblem writes a problem without huma, for code that runs outside a handler.
func writeProblem(w http.ResponseWriter, refusal *huma.ErrorModel) {
	normalizeProblem(w.Header(), refusal)
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(refusal) // Fails only if the client has left.
}

// normalizeProblem completes a problem and sets its headers. It removes the request's values, which may be large
// or secret.
func normalizeProblem(header http.Header, refusal *huma.ErrorModel) {
	refusal.Type = "about:blank"
	header.Set("Content-Type", "application/problem+json")
	switch refusal.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", outageRetrySeconds)
	}
	if len(refusal.Errors) == 0 {
		return
	}
	refusal.Errors = refusal.Errors[:min(len(refusal.Errors), maxErrorDetails)]
	sentences := make([]string, len(refusal.Errors))
	for i, detail := range refusal.Errors {
		detail.Value = nil
		detail.Message = cmp.Or(clearerMessages[detail.Message], detail.Message)
		if refusal.Status == http.StatusBadRequest {
			detail.Message = "not valid JSON: " + detail.Message
		}
		sentences[i] = strings.TrimPrefix(detail.Location+": "+detail.Message, ": ")
	}
	if refusal.Detail == genericDetail {
		refusal.Detail = strings.Join(sentences, "; ")
	}
}

// clearerMessages replaces those of huma's messages that do not say how to fix the request.
var clearerMessages = map[string]string{
	"unexpected property":     "unknown field: remove it, or look up its name in " + documentPath,
	"unknown query parameter": "unknown parameter: remove it, or look up its name in " + documentPath,
	"invalid integer":         "not a whole number: write one such as 100",
}
