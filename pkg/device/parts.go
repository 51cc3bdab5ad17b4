package device

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InParts calls work on consecutive parts of 0 to n-1, side by side, on the
// cores that the device's workers leave idle. It is for the host's work before
// and after a program, during which a GPU waits. On the Go backend, whose
// workers take every core, there is one part.
func (d *Device) InParts(n int, work func(from, to int) error) error {
	parts := min(runtime.GOMAXPROCS(0)/d.workers, n)
	if parts <= 1 {
		return work(0, n)
	}
	const partsPerCore = 8 // since parts differ in cost
	var group errgroup.Group
	group.SetLimit(parts)
	size := n/(parts*partsPerCore) + 1
	for from := 0; from < n; from += size {
		group.Go(func() (err error) {
			defer Recover(&err)
			return work(from, min(from+size, n))
		})
	}
	return group.Wait()
}
