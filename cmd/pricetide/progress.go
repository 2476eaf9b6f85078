package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	barWidth          = 20
	barRedrawInterval = 100 * time.Millisecond
)

// stepBar shows a progress bar for the current step of a job, in place of the last step's.
type stepBar struct {
	step string
	bar  *progressbar.ProgressBar
}

func (s *stepBar) show(step string, done, total int64) {
	if s.bar == nil || step != s.step {
		s.clear()
		s.step = step
		s.bar = progressbar.NewOptions64(max(total, 1),
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(step),
			progressbar.OptionSetWidth(barWidth),
			progressbar.OptionThrottle(barRedrawInterval),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
	}
	_ = s.bar.Set64(done) // A bar that cannot be drawn is no reason to stop.
}

func (s *stepBar) clear() {
	if s.bar != nil {
		_ = s.bar.Finish()
		s.bar = nil
	}
}
