// Package conformance checks that an architecture can be trained, explained and
// attacked. The built-in ones pass it, and so should one of your own:
//
//	func TestGIN(t *testing.T) { conformance.Test(t, gnn.Stack{Layer: GIN}) }
//
// A layer that only uses gnn's interface can still go wrong in silence: by
// mixing the rows of different nodes, by dividing by a degree of 0, or by
// cutting a gradient. Each check runs the model in two ways that must agree: on
// a small plain graph, and on one that is directed, weighted and attributed, and
// has repeats and self-loops.
package conformance

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Result is the outcome of one check.
type Result struct {
	// Promise is what holds if Err is nil.
	Promise string
	Err     error
}

// Report has a Result for each check that ran.
type Report []Result

// Err returns the failures as one error, or nil.
func (r Report) Err() error {
	var failures []error
	for _, result := range r {
		if result.Err != nil {
			failures = append(failures, fmt.Errorf("conformance: it is not true that %s: %w", result.Promise, result.Err))
		}
	}
	return errors.Join(failures...)
}

var checks = []struct {
	promise string
	run     func(*subject, context.Context) error
}{
	{"the code computes the same each time", (*subject).repeats},
	{"the order of the nodes does not matter", (*subject).ignoresOrder},
	{"a node's output needs its receptive field alone", (*subject).isLocal},
	{"an edge mask changes the output, and has the right gradient", (*subject).heedsMasks},
	{"masking every edge in one pass equals masking each alone", (*subject).occludes},
	{"soft links of 0 and 1 give the edited graph's output", (*subject).followsEdits},
	{"soft links have the right gradient, at 0 too", (*subject).heedsStrengths},
	{"the slope of each pair of nodes is that gradient", (*subject).hasSlopes},
	{"a trial of some flips gives the edited graph's output", (*subject).scoresTrials},
	{"many deletions at once give the edited graphs' outputs", (*subject).playsCoalitions},
	{"training lowers the loss", (*subject).learns},
	{"saved weights give the same output", (*subject).survivesSaving},
}

// Check runs every check on job's device, from its seed. If the model cannot
// predict at all, that is the only result.
func Check(ctx context.Context, a gnn.Architecture, job device.Job) Report {
	inner := device.Job{Device: job.On(), Seed: job.Seed}
	subjects, err := newSubjects(a, inner)
	report := Report{{"the output is finite, also for a node without links or features", err}}
	if err != nil {
		return report
	}
	for i, check := range checks {
		if err := ctx.Err(); err != nil {
			return append(report, Result{check.promise, err})
		}
		result := Result{Promise: check.promise}
		for _, s := range subjects {
			if result.Err = s.located(check.run(s, ctx)); result.Err != nil {
				break
			}
		}
		report = append(report, result)
		job.Report(i+1, len(checks))
	}
	return report
}

// TB is the part of testing.TB that Test uses.
type TB interface {
	Context() context.Context
	Errorf(format string, args ...any)
	Helper()
}

// Test fails t unless the architecture passes in both kinds of layout: the Go
// backend's own, and the padded one that XLA uses.
func Test(t TB, a gnn.Architecture) {
	t.Helper()
	for _, backend := range []string{device.Go, device.GoFlat} {
		d, err := device.Open(backend)
		if err == nil {
			err = Check(t.Context(), a, device.Job{Device: d}).Err()
		}
		if err != nil {
			t.Errorf("%s on %s: %v", gnn.Name(a), backend, err)
		}
	}
}
