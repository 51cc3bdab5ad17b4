package device

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Job is what every long call needs beside its inputs. The zero value runs on
// the Go backend, with seed 0, in silence.
type Job struct {
	Device *Device
	Seed   uint64
	// Progress, if not nil, is called as work is done, never concurrently.
	Progress func(done, total int)
}

// On returns the job's device.
func (j Job) On() *Device {
	if j.Device != nil {
		return j.Device
	}
	d, err := Open(Go)
	if err != nil {
		panic(err) // only a misspelt option in serialGo could fail
	}
	return d
}

// Quiet returns the job without its progress, for a step of a larger task.
func (j Job) Quiet() Job { return Job{Device: j.Device, Seed: j.Seed} }

// Report tells Progress that done of total units are finished.
func (j Job) Report(done, total int) {
	if j.Progress != nil {
		j.Progress(done, total)
	}
}

// Each calls task for 0 to n-1 on the device's workers and reports progress.
// It starts no task after an error or a cancellation.
func (j Job) Each(ctx context.Context, n int, task func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(j.On().workers)
	var (
		reporting sync.Mutex
		done      int
	)
	j.Report(0, n)
	for i := range n {
		group.Go(func() error {
			if running.Err() != nil {
				return nil
			}
			if err := task(i); err != nil {
				return err
			}
			reporting.Lock()
			defer reporting.Unlock()
			done++
			j.Report(done, n)
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Together is Each for different tasks, without progress.
func (j Job) Together(ctx context.Context, tasks ...func() error) error {
	return j.Quiet().Each(ctx, len(tasks), func(i int) error { return tasks[i]() })
}
