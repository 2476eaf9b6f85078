package plugin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/grafana/grafana-plugin-sdk-go/backend"
)

// errBadQuery marks an error as the fault of the query, not of ClickHouse.
var errBadQuery = errors.New("bad query")

func badQuery(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errBadQuery, fmt.Sprintf(format, args...))
}

func (s *source) errorResponse(err error) backend.DataResponse {
	status := backend.StatusBadGateway
	if errors.Is(err, errBadQuery) {
		status = backend.StatusBadRequest
	}
	return backend.ErrDataResponseWithSource(status, backend.ErrorSourceDownstream, s.explain(err))
}

// ClickHouse's error codes.
const (
	codeUnknownTable    = 60
	codeUnknownDatabase = 81
	codeAccessDenied    = 497
	codeLoginFailed     = 516
)

// explain says what went wrong and how to mend it.
func (s *source) explain(err error) string {
	if errors.Is(err, errBadQuery) || errors.Is(err, context.Canceled) {
		return err.Error()
	}
	refusal, refused := errors.AsType[*chgo.Exception](err)
	if !refused {
		return s.explainNoAnswer(err)
	}
	switch refusal.Code {
	case codeLoginFailed:
		return fmt.Sprintf("ClickHouse refused the login of %s. Check the username and password.", s.Username)
	case codeUnknownDatabase:
		return fmt.Sprintf("ClickHouse has no database %s. "+
			"Use the one in pricetide's clickhouse.database setting.", s.Database)
	case codeUnknownTable:
		return fmt.Sprintf("The database %s lacks pricetide's tables. "+
			"Check its name, and start pricetide, which creates them.", s.Database)
	case codeAccessDenied:
		return fmt.Sprintf("%s may not read the database %s. "+
			"Check its name, or grant SELECT on it.", s.Username, s.Database)
	default:
		return err.Error()
	}
}

func (s *source) explainNoAnswer(cause error) string {
	if _, _, err := net.SplitHostPort(s.Address); err != nil || strings.Contains(s.Address, "/") {
		return "The address must be a host and ClickHouse's native port, as clickhouse:9000."
	}
	return fmt.Sprintf("No answer from ClickHouse at %s. Check that it runs, "+
		"that this is its native port and not its HTTP port, and the TLS setting (%v).", s.Address, cause)
}
