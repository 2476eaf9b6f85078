package engine

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

func TestRollBackUndoesOnlyAnInterruptedRewrite(t *testing.T) {
	for want, interrupted := range map[string]bool{"old": true, "new": false} {
		log := brokerLog(filepath.Join(t.TempDir(), "log"))
		segment := filepath.Join(string(log), "topic", "0.dat")
		err := errors.Join(os.MkdirAll(filepath.Dir(segment), 0o700), os.WriteFile(segment, []byte("old"), 0o600))
		var rewriting sync.WaitGroup
		rewriting.Go(func() {
			guardErr := log.guard(func() {
				err = errors.Join(err, os.Remove(segment), os.WriteFile(segment, []byte("new"), 0o600))
				if interrupted {
					runtime.Goexit()
				}
			})
			err = errors.Join(err, guardErr)
		})
		rewriting.Wait()
		if err := errors.Join(err, log.rollBack()); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(segment); string(got) != want {
			t.Errorf("the segment holds %q (%v), want %q", got, err, want)
		}
	}
}
