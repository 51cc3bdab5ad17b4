package attack

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// MinMax is PGD against a model that fights back (Xu et al., 2019): before each
// step, the weights descend the same loss. Result.AdaptedMCR scores the flips
// under the weights that this ends with.
type MinMax struct {
	// Budget, Loss, Steps, Rate and Draws are as in PGD.
	Budget float64
	Loss   Loss
	Steps  int
	Rate   float64
	Draws  int
	// InnerSteps is the number of the weights' steps for each of the attack's,
	// and InnerRate their length. The defaults are 20 and 0.01.
	InnerSteps int
	InnerRate  float64
}

func (m MinMax) String() string { return "minmax " + strings.ToUpper(string(cmp.Or(m.Loss, CE))) }

// WithDefaults returns m with every default but the rate's written out.
func (m MinMax) WithDefaults() MinMax {
	outer := m.outer().WithDefaults()
	m.Loss, m.Steps, m.Draws = outer.Loss, outer.Steps, outer.Draws
	m.InnerSteps, m.InnerRate = cmp.Or(m.InnerSteps, 20), cmp.Or(m.InnerRate, 0.01)
	return m
}

func (m MinMax) outer() PGD {
	return PGD{Budget: m.Budget, Loss: m.Loss, Steps: m.Steps, Rate: m.Rate, Draws: m.Draws}
}

// Plan implements Method.
func (m MinMax) Plan(ctx context.Context, s Scene, job device.Job) (Plan, error) {
	m = m.WithDefaults()
	if m.InnerSteps < 1 || !(m.InnerRate > 0) {
		return Plan{}, fmt.Errorf("attack: the inner steps and rate must be positive, not %d and %v", m.InnerSteps, m.InnerRate)
	}
	return m.outer().plan(ctx, s, job, func(flips []softFlip, weights []*tensors.Tensor) error {
		return m.descend(job.On(), s, flips, weights)
	})
}

// descend takes the weights' steps. It lists the edges, since few pairs are flipped at all.
func (m MinMax) descend(d *device.Device, s Scene, flips []softFlip, weights []*tensors.Tensor) error {
	edges, strengths := softEdges(s.Model.Graph(), flips)
	step, err := d.Compile(func(t *device.Trace) []*graph.Node {
		n, w := ops.Padded(d, len(strengths)), t.Arguments(weights)
		logits := whole.Logits(t, engine.Of(s.Model), edges, t.Floats(ops.Pad(strengths, n, 0), n, 1), w)
		next := autodiff.Gradient(m.Loss.of(t, s, logits), w...)
		for i, gradient := range next {
			next[i] = graph.Sub(w[i], graph.MulScalar(gradient, m.InnerRate))
		}
		return next
	})
	if err != nil {
		return err
	}
	defer step.Close()
	for range m.InnerSteps {
		if _, err := step.Advance(weights); err != nil {
			return err
		}
	}
	return nil
}

func withWeights(b *gnn.Binding, weights []*tensors.Tensor) (*gnn.Binding, error) {
	data, err := device.Read(weights...)
	if err != nil {
		return nil, err
	}
	model, err := b.Model().WithWeights(engine.Of(b).Named(data))
	if err != nil {
		return nil, err
	}
	return model.On(b.Graph())
}
