package attack

import (
	"context"
	"math"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/dense"
	"github.com/gnnprobe/gnnprobe/internal/layout/slope"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// allSlopes differentiates a loss along every pair of nodes.
type allSlopes interface {
	// each visits the soft flips, and then at least the other allowed pairs whose
	// slopes are above the floor. Any weights take the place of the model's own.
	each(ctx context.Context, flips []softFlip, weights []*tensors.Tensor, visit slopeVisitor) error
	close()
}

// newAllSlopes takes the faster way that fits. The weights give only their shapes.
func newAllSlopes(s Scene, loss Loss, weights []*tensors.Tensor, job device.Job) (allSlopes, error) {
	if !dense.Fits(engine.Of(s.Model)) {
		return newStreamedSlopes(s, loss, job), nil
	}
	a, err := newAdjacency(s.Model.Graph())
	if err != nil {
		return nil, err
	}
	gradient, err := job.On().Compile(func(t *device.Trace) []*graph.Node {
		matrix := t.Argument(a.matrix.Shape())
		logits := dense.Logits(t, engine.Of(s.Model), matrix, t.Arguments(weights))
		return autodiff.Gradient(loss.of(t, s, logits), matrix)
	})
	return denseSlopes{a, gradient}, err
}

// denseSlopes takes one gradient of the whole adjacency matrix.
type denseSlopes struct {
	adjacency *adjacency
	gradient  *device.Program
}

func (d denseSlopes) each(_ context.Context, flips []softFlip, weights []*tensors.Tensor, visit slopeVisitor) error {
	if err := d.adjacency.set(flips); err != nil {
		return err
	}
	return d.adjacency.slopes(d.gradient, weights, visit)
}

func (d denseSlopes) close() {
	d.gradient.Close()
	device.Free(d.adjacency.matrix)
}

// streamedSlopes fits any model and any graph. It asks package slope for the allowed
// pairs a batch at a time, so its memory does not grow with their number.
type streamedSlopes struct {
	scene Scene
	loss  Loss
	space pairSpace
	job   device.Job
}

func newStreamedSlopes(s Scene, loss Loss, job device.Job) streamedSlopes {
	return streamedSlopes{scene: s, loss: loss, space: s.Allowance().pairs(), job: job}
}

func (s streamedSlopes) each(ctx context.Context, flips []softFlip, weights []*tensors.Tensor, visit slopeVisitor) (err error) {
	model, g := s.scene.Model, s.scene.Model.Graph()
	if weights != nil {
		if model, err = withWeights(model, weights); err != nil {
			return err
		}
	}
	slopes := slope.New(engine.Of(model), s.job)
	defer slopes.Close()
	edges, strengths := softEdges(g, flips)
	if err := slopes.At(edges, strengths, s.loss.on(s.scene)); err != nil {
		return err
	}

	var pairs []graphs.Link
	for _, f := range flips {
		pairs = append(pairs, f.link())
	}
	values, err := alongFlips(ctx, slopes, g, pairs)
	if err != nil {
		return err
	}
	floor, seen := float32(math.Inf(-1)), make(map[graphs.Link]bool, len(flips))
	for i, value := range values {
		seen[pairs[i]], floor = true, visit(flips[i], value)
	}

	const batchSize = 1 << 18
	for batch := range s.space.batches(batchSize) {
		if values, err = alongFlips(ctx, slopes, g, batch); err != nil {
			return err
		}
		for i, value := range values {
			if value > floor && !seen[batch[i]] {
				floor = visit(newSoftFlip(batch[i], 0), value)
			}
		}
	}
	return nil
}

func (streamedSlopes) close() {}

// alongFlips returns the slope of flipping each pair. For one that g links, that
// is the slope of weakening it.
func alongFlips(ctx context.Context, slopes *slope.Slopes, g *graphs.Graph, pairs []graphs.Link) ([]float32, error) {
	values, err := slopes.Of(ctx, pairs)
	if err != nil {
		return nil, err
	}
	for i, l := range pairs {
		if g.Linked(l.U, l.V) {
			values[i] = -values[i]
		}
	}
	return values, nil
}
