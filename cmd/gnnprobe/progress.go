package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress shows on standard error how far some work has come.
func (a *app) progress(label string) (report func(done, total int), finish func()) {
	if file, isFile := a.stderr.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		return a.drawBar(label)
	}
	return a.logProgress(label), func() {}
}

// drawBar draws a bar once the work has taken a second.
func (a *app) drawBar(label string) (report func(done, total int), finish func()) {
	var bar *progressbar.ProgressBar
	start := time.Now()
	report = func(done, total int) {
		if time.Since(start) < time.Second {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(label),
				progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		bar.ChangeMax(total)
		_ = bar.Set(done) // a bar that cannot be drawn must not stop the work
	}
	return report, func() {
		if bar != nil {
			_ = bar.Finish()
		}
	}
}

// logProgress is for a file, which would keep every frame of a bar. Its lines
// grow rarer, so that an hour's work takes seven.
func (a *app) logProgress(label string) (report func(done, total int)) {
	start, due := time.Now(), 3*time.Second
	return func(done, total int) {
		if elapsed := time.Since(start); elapsed >= due {
			fmt.Fprintf(a.stderr, "%s: %d%% after %v\n", label, 100*done/max(total, 1), elapsed.Round(time.Second))
			due = 3 * elapsed
		}
	}
}
