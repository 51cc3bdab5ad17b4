package lab

import (
	"context"
	"sync"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Each calls load for 0 to n-1 on all the workers. The steps that it loads with
// the context that it is given share one progress bar.
func (l *Lab) Each(ctx context.Context, label string, n int, load func(ctx context.Context, i int) error) error {
	if n == 1 {
		return load(ctx, 0) // whose steps then have bars of their own
	}
	d, err := l.device()
	if err != nil {
		return err
	}
	report, finish := l.progress(ctx, label)
	defer finish()
	bar := sharedBar{report: report, percents: make([]int, n)}
	// Neighbours in the list tend to wait for the same model, so the workers
	// take from parts of it that are far apart.
	workers := d.Workers()
	part := (n + workers - 1) / workers
	return device.Job{Device: d}.Each(ctx, part*workers, func(turn int) error {
		i := turn%workers*part + turn/workers
		if i >= n {
			return nil
		}
		defer bar.set(i, 100)
		share := func(done, total int) { bar.set(i, 100*done/max(total, 1)) }
		return load(context.WithValue(ctx, shareOfBar{}, share), i)
	})
}

// sharedBar adds up the progress of several tasks, so that it moves before any has ended.
type sharedBar struct {
	sync.Mutex
	report   func(done, total int)
	percents []int // of each task's present step
	sum      int
}

func (b *sharedBar) set(task, percent int) {
	b.Lock()
	defer b.Unlock()
	b.sum += percent - b.percents[task]
	b.percents[task] = percent
	b.report(b.sum, 100*len(b.percents))
}

// shareOfBar is the key, in a context, of the function that its steps report to.
type shareOfBar struct{}

func (l *Lab) progress(ctx context.Context, label string) (report func(done, total int), finish func()) {
	if share, found := ctx.Value(shareOfBar{}).(func(done, total int)); found {
		return share, func() {}
	}
	if l.config.Progress == nil {
		return func(int, int) {}, func() {}
	}
	return l.config.Progress(label)
}
