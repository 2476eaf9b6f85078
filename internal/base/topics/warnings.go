package topics

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/time/rate"
)

const (
	warningInterval = time.Minute
	// maxWarningKinds bounds the memory of warnings, as a few of the Kafka client's messages hold changing text.
	maxWarningKinds = 1_000
)

// Warn logs each message of each source at most once a minute, so that a lasting fault does not flood the log.
func (c *Client) Warn(source, message string, args ...any) { c.warnings.log(source, message, args...) }

// warnings limits the rate of each kind of warning.
type warnings struct {
	logger *slog.Logger

	mu    sync.Mutex
	kinds map[warningKind]*rate.Sometimes
}

type warningKind struct{ source, message string }

func newWarnings(logger *slog.Logger) *warnings {
	return &warnings{logger: logger, kinds: map[warningKind]*rate.Sometimes{}}
}

func (w *warnings) log(source, message string, args ...any) {
	w.limiter(warningKind{source, message}).Do(func() { w.logger.Warn(message, args...) })
}

func (w *warnings) limiter(kind warningKind) *rate.Sometimes {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.kinds) >= maxWarningKinds {
		clear(w.kinds)
	}
	if w.kinds[kind] == nil {
		w.kinds[kind] = &rate.Sometimes{Interval: warningInterval}
	}
	return w.kinds[kind]
}

// clientLogger passes on the warnings and errors of the Kafka clients. They hold neither records nor credentials.
type clientLogger struct{ warnings *warnings }

func (clientLogger) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (l clientLogger) Log(_ kgo.LogLevel, message string, args ...any) {
	if !slices.ContainsFunc(args, isShutdown) {
		l.warnings.log("kafka", "Kafka client: "+message, args...)
	}
}

func isShutdown(arg any) bool {
	err, _ := arg.(error)
	return errors.Is(err, context.Canceled) || errors.Is(err, kgo.ErrClientClosed)
}
