package attack

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// GRBCD is the greedy attack of Geisler et al. (2021), as in PyG. Each step
// draws a block of pairs, and flips for good those with the steepest loss.
// Unlike PyG's, it never flips a pair back. A step takes O(links + Block) time
// and memory.
type GRBCD struct {
	// Budget is the most flips, as a share of the links.
	Budget float64
	// Block is the number of pairs drawn for a step. Its default is as in PRBCD.
	Block int
	// Steps share the flips between them. The default is 125.
	Steps int
	// Loss defaults to Masked.
	Loss Loss
}

func (GRBCD) String() string { return "grbcd" }

// WithDefaults returns r with every default but the block's written out.
func (r GRBCD) WithDefaults() GRBCD {
	r.Steps, r.Loss = cmp.Or(r.Steps, defaultSteps), cmp.Or(r.Loss, Masked)
	return r
}

// Plan implements Method.
func (r GRBCD) Plan(ctx context.Context, s Scene, job device.Job) (Plan, error) {
	r = r.WithDefaults()
	budget, err := flipsAgainst(r.Budget, s.Model)
	if err != nil {
		return Plan{}, err
	}
	b, err := newBlocks(s, r.Block, r.Steps, budget, job)
	if err != nil {
		return Plan{}, err
	}
	defer b.slopes.Close()
	var block, taken []candidate
	steps := min(r.Steps, budget)
	for step := range steps {
		err := job.Together(ctx,
			func() error { return b.at(flipped(taken), r.Loss) },
			func() error { block = b.refill(block[:0], taken); return nil })
		if err != nil {
			return Plan{}, err
		}
		slopes, err := b.slopesOf(ctx, block)
		if err != nil {
			return Plan{}, err
		}
		stepsLeft := steps - step
		taken = append(taken, b.takeSteepest(block, slopes, (budget-len(taken)+stepsLeft-1)/stepsLeft)...)
		slices.SortFunc(taken, func(a, b candidate) int { return a.number - b.number })
		job.Report(step+1, steps)
	}
	return Plan{Flips: s.Model.Graph().Toggle(s.round(flipped(taken), budget, nil))}, nil
}

// takeSteepest flips n more candidates, or as many as the limits allow.
func (b *blocks) takeSteepest(block []candidate, slopes []float32, n int) (taken []candidate) {
	// Only a shortlist is sorted. It has spares for those that the caps refuse.
	var shortlist []int
	size, floor := 16*n, float32(math.Inf(-1))
	order := func(i, j int) int { return cmp.Or(cmp.Compare(slopes[j], slopes[i]), i-j) }
	for i, slope := range slopes {
		if slope > floor && block[i].amount == 0 {
			if shortlist = append(shortlist, i); len(shortlist) == 2*size {
				slices.SortFunc(shortlist, order)
				shortlist, floor = shortlist[:size], slopes[shortlist[size-1]]
			}
		}
	}
	slices.SortFunc(shortlist, order)
	for _, i := range shortlist {
		if len(taken) < n && b.allowance.Take(block[i].link()) {
			block[i].amount = 1
			taken = append(taken, block[i])
		}
	}
	return taken
}
