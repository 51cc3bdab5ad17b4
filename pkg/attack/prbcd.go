package attack

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// PRBCD is the projected attack of Geisler et al. (2021), as in PyG: PGD on a
// random block of pairs, whose unflipped ones are drawn again after each step.
// The last fifth of the steps refine the best block so far. A step takes
// O(links + Block) time and memory.
type PRBCD struct {
	// Budget is the most flips, as a share of the links.
	Budget float64
	// Block is the number of pairs in the block. The default is 250,000, or four
	// for each flip if that is more.
	Block int
	// Steps defaults to 125.
	Steps int
	// Rate times the flips over the nodes is a step's length. The default is 2,000.
	Rate float64
	// Loss defaults to Margin.
	Loss Loss
}

func (PRBCD) String() string { return "prbcd" }

// WithDefaults returns p with every default but the block's written out.
func (p PRBCD) WithDefaults() PRBCD {
	p.Steps, p.Rate, p.Loss = cmp.Or(p.Steps, defaultSteps), cmp.Or(p.Rate, 2000), cmp.Or(p.Loss, Margin)
	return p
}

// Plan implements Method.
func (p PRBCD) Plan(ctx context.Context, s Scene, job device.Job) (Plan, error) {
	g := s.Model.Graph()
	p = p.WithDefaults()
	if !(p.Rate > 0) {
		return Plan{}, fmt.Errorf("attack: the rate must be positive, not %v", p.Rate)
	}
	budget, err := flipsAgainst(p.Budget, s.Model)
	if err != nil || budget == 0 {
		return Plan{}, err
	}
	b, err := newBlocks(s, p.Block, p.Steps, budget, job)
	if err != nil {
		return Plan{}, err
	}
	defer b.slopes.Close()
	soft, err := p.ascend(ctx, b, budget, job)
	if err != nil {
		return Plan{}, err
	}
	pairs, err := p.draw(ctx, s, soft, budget, job)
	return Plan{Flips: g.Toggle(pairs)}, err
}

// ascend returns the soft flips whose largest ones gave the highest loss.
func (p PRBCD) ascend(ctx context.Context, b *blocks, budget int, job device.Job) ([]softFlip, error) {
	var (
		block, best = b.refill(nil, nil), []candidate(nil)
		highest     = float32(math.Inf(-1))
		drawing     = p.Steps * 4 / 5
	)
	if err := b.at(nil, p.Loss); err != nil {
		return nil, err
	}
	for step := range p.Steps {
		slopes, err := b.slopesOf(ctx, block)
		if err != nil {
			return nil, err
		}
		rate := p.Rate * float64(budget) / float64(b.Model.Graph().NumNodes()) / math.Sqrt(float64(max(step-drawing, 0)+1))
		project(block, slopes, float32(rate), budget)
		kept := b.keep(block, step+1 < drawing)
		next := func() error { return b.at(flipped(kept), p.Loss) }
		err = job.Together(ctx, next, func() error {
			soft := flipped(block)
			largestFirst(soft)
			loss, err := p.lossAfter(b.Scene, b.round(soft, budget, nil), job)
			if loss > highest {
				best, highest = append(best[:0], block...), loss
			}
			if step+1 < drawing {
				block = b.refill(block[:0], kept)
			}
			return err
		})
		if err == nil && step+1 == drawing {
			block = append(block[:0], best...)
			err = b.at(flipped(block), p.Loss)
		}
		if err != nil {
			return nil, err
		}
		job.Report(step+1, p.Steps)
	}
	return flipped(best), nil
}

// project moves the block up its slopes, and back within the budget.
func project(block []candidate, slopes []float32, rate float32, budget int) {
	projection := projection{budget: float64(budget)}
	for i := range block {
		if block[i].amount += rate * slopes[i]; block[i].amount > projection.shift {
			projection.add(block[i].softFlip)
		}
	}
	projection.result()
	for i := range block {
		block[i].amount = min(max(block[i].amount-projection.shift, 0), 1)
	}
}

// keep returns the flipped candidates. To make room, it keeps the larger ones
// alone where they fill more than half the block.
func (b *blocks) keep(block []candidate, makeRoom bool) (kept []candidate) {
	for _, c := range block {
		if c.amount > 0 {
			kept = append(kept, c)
		}
	}
	if makeRoom && len(kept) > b.size/2 {
		soft := flipped(kept)
		largestFirst(soft)
		kept = slices.DeleteFunc(kept, func(c candidate) bool { return c.amount <= soft[b.size/2].amount })
	}
	return kept
}

// draw returns the best of the largest flips and of some samples.
func (p PRBCD) draw(ctx context.Context, s Scene, soft []softFlip, budget int, job device.Job) ([]graphs.Link, error) {
	const draws = 20
	largestFirst(soft)
	drawn, random, losses := [][]graphs.Link{s.round(soft, budget, nil)}, seeded.Rand(job.Seed, "draws"), make([]float32, draws)
	for len(drawn) < draws {
		drawn = append(drawn, s.round(soft, budget, random))
	}
	err := job.Quiet().Each(ctx, draws, func(i int) (err error) {
		losses[i], err = p.lossAfter(s, drawn[i], job)
		return err
	})
	return drawn[max(slices.Index(losses, slices.Max(losses)), 0)], err
}

func (p PRBCD) lossAfter(s Scene, pairs []graphs.Link, job device.Job) (float32, error) {
	edges := edgesAfter(s.Model.Graph(), pairs)
	out, err := job.On().Eval(func(t *device.Trace) []*graph.Node {
		return []*graph.Node{p.Loss.of(t, s, whole.Logits(t, engine.Of(s.Model), edges, nil, nil))}
	})
	if err != nil {
		return 0, err
	}
	return out[0][0], nil
}
