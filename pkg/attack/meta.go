package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Meta is the poisoning attack of Zügner and Günnemann (2019). For each flip it
// trains a linear two-layer surrogate afresh, differentiates the targets' loss
// through that training, and takes the steepest pair. It leaves no node without
// links, but does not apply their test on the degree distribution.
//
// Under predicted labels it is their Meta-Self, whose labels are the surrogate's
// own predictions. Against another model's, the loss would be steepest where that
// model and the surrogate disagree, and flips would be spent on the disagreement.
//
// The surrogate follows directions, and counts an edge by the magnitude of its
// weight. It sees no attributes, and has one self-loop of weight 1 at each node.
//
// A flip takes O(training nodes x nodes²) time: see MaxDenseNodes.
type Meta struct {
	// Budget is the most flips, as a share of the links.
	Budget float64
	// Epochs is the length of the surrogate's training. The default is 100.
	Epochs int
}

func (Meta) String() string { return "meta" }

// WithDefaults returns m with every default written out.
func (m Meta) WithDefaults() Meta {
	m.Epochs = cmp.Or(m.Epochs, 100)
	return m
}

// Plan implements Method.
func (m Meta) Plan(ctx context.Context, s Scene, job device.Job) (Plan, error) {
	g := s.Model.Graph()
	if m = m.WithDefaults(); m.Epochs < 1 {
		return Plan{}, fmt.Errorf("attack: the surrogate cannot train for %d epochs", m.Epochs)
	}
	if len(g.Split().Train) == 0 {
		return Plan{}, errors.New("attack: meta needs training nodes")
	}
	budget, err := flipsFor(m.Budget, g)
	if err != nil {
		return Plan{}, err
	}
	if err := checkDense(m.String(), g); err != nil {
		return Plan{}, err
	}
	a, err := newAdjacency(g)
	if err != nil {
		return Plan{}, err
	}
	defer device.Free(a.matrix)
	random := seeded.Rand(job.Seed, "surrogate")
	if s.Predicted {
		if s.Labels, err = m.predict(s, a.matrix, newSurrogate(s, random), job); err != nil {
			return Plan{}, err
		}
	}
	gradient, err := job.On().Compile(func(t *device.Trace) []*graph.Node {
		matrix := t.Argument(a.matrix.Shape())
		return autodiff.Gradient(m.loss(t, s, matrix, t.Arguments(newSurrogate(s, random))), matrix)
	})
	if err != nil {
		return Plan{}, err
	}
	defer gradient.Close()

	var pairs []graphs.Link
	degrees, allowance := Degrees(g), s.Allowance()
	isolates := func(l graphs.Link) bool { return min(degrees[l.U], degrees[l.V]) <= 1 && g.Linked(l.U, l.V) }
	for len(pairs) < budget {
		if err := ctx.Err(); err != nil {
			return Plan{}, err
		}
		best, steepest := softFlip{}, float32(math.Inf(-1))
		start := newSurrogate(s, random)
		err := a.slopes(gradient, start, func(f softFlip, slope float32) float32 {
			if slope > steepest && f.amount == 0 && allowance.Allows(f.link()) && !isolates(f.link()) {
				best, steepest = softFlip{f.u, f.v, 1}, slope
			}
			return steepest
		})
		if device.Free(start...); err != nil {
			return Plan{}, err
		}
		if best.amount == 0 { // every pair that may be flipped has been
			break
		}
		if err := a.set(append(a.flips, best)); err != nil {
			return Plan{}, err
		}
		pairs = append(pairs, best.link())
		allowance.Take(best.link())
		change := float64(g.Toggle(pairs[len(pairs)-1:]).Net())
		degrees[best.u], degrees[best.v] = degrees[best.u]+change, degrees[best.v]+change
		job.Report(len(pairs), budget)
	}
	return Plan{Flips: g.Toggle(pairs)}, nil
}
