package attack

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// PGD is the attack of Xu et al. (2019). It relaxes each pair's flip to a
// probability, raises the loss by projected gradient ascent, and then draws
// flips. A step takes O(nodes²) time: see MaxDenseNodes. It takes far longer where the
// graph has edge data, repeats or self-loops, or the model computes a row for each edge.
type PGD struct {
	// Budget is the most flips, as a share of the links.
	Budget float64
	// Loss defaults to CE.
	Loss Loss
	// Steps defaults to 100.
	Steps int
	// Rate over the root of the step's number is the step's length. As in the
	// authors' code, it defaults to 200, or for CW to 0.1 for each target.
	Rate float64
	// Draws is the number of sets of flips tried at the end. The default is 20.
	Draws int
}

func (p PGD) String() string { return "pgd " + strings.ToUpper(string(cmp.Or(p.Loss, CE))) }

// WithDefaults returns p with every default but the rate's written out.
func (p PGD) WithDefaults() PGD {
	p.Loss, p.Steps, p.Draws = cmp.Or(p.Loss, CE), cmp.Or(p.Steps, 100), cmp.Or(p.Draws, 20)
	return p
}

// Plan implements Method.
func (p PGD) Plan(ctx context.Context, s Scene, job device.Job) (Plan, error) {
	return p.plan(ctx, s, job, nil)
}

// adaptation changes a model's weights in place, to suit some soft flips.
type adaptation func(flips []softFlip, weights []*tensors.Tensor) error

// plan runs the ascent. If adapt is not nil, it is called before each step, and
// the plan is made against the weights that result.
func (p PGD) plan(ctx context.Context, s Scene, job device.Job, adapt adaptation) (plan Plan, err error) {
	p = p.WithDefaults()
	p.Rate = cmp.Or(p.Rate, map[Loss]float64{CW: 0.1 * float64(len(s.Targets))}[p.Loss], 200)
	if min(p.Steps, p.Draws) < 1 || !(p.Rate >= 0) {
		return plan, fmt.Errorf("attack: steps, draws and rate must be positive, not %d, %d and %v", p.Steps, p.Draws, p.Rate)
	}
	budget, err := flipsAgainst(p.Budget, s.Model)
	if err != nil || budget == 0 {
		return plan, err
	}
	if err := checkDense("this attack", s.Model.Graph()); err != nil {
		return plan, err
	}
	var weights []*tensors.Tensor
	if adapt != nil {
		weights = engine.Of(s.Model).Tensors()
		defer func() { device.Free(weights...) }()
	}
	slopes, err := newAllSlopes(s, p.Loss, weights, job)
	if err != nil {
		return plan, err
	}
	defer slopes.close()

	var flips []softFlip
	allowance := s.Allowance()
	for step := range p.Steps {
		if err := ctx.Err(); err != nil {
			return plan, err
		}
		if adapt != nil {
			if err := adapt(flips, weights); err != nil {
				return plan, err
			}
		}
		next, rate := projection{budget: float64(budget)}, float32(p.Rate/math.Sqrt(float64(step+1)))
		err := slopes.each(ctx, flips, weights, func(f softFlip, slope float32) float32 {
			if f.amount += rate * slope; f.amount > next.shift && allowance.Allows(f.link()) {
				next.add(f)
			}
			return next.shift / rate
		})
		if err != nil {
			return plan, err
		}
		flips = next.result()
		job.Report(step+1, p.Steps)
	}
	if adapt != nil {
		if s.Model, err = withWeights(s.Model, weights); err != nil {
			return plan, err
		}
		plan.Adapted = s.Model.Model()
	}
	plan.Flips, err = p.draw(s, flips, budget, job)
	return plan, err
}

// draw samples the soft flips, and keeps the sample that leaves the most
// targets away from the attacker's labels. One over the budget or the limits loses
// its least likely flips.
func (p PGD) draw(s Scene, soft []softFlip, budget int, job device.Job) (best graphs.Flips, _ error) {
	largestFirst(soft)
	random, most := seeded.Rand(job.Seed, "draws"), -1.0
	for range p.Draws {
		flips := s.Model.Graph().Toggle(s.round(soft, budget, random))
		after, err := predictAfter(s.Model, flips, job)
		if err != nil {
			return best, err
		}
		if wrong := Changed(s.Labels, after.Labels(), s.Targets); wrong > most {
			best, most = flips, wrong
		}
	}
	return best, nil
}
