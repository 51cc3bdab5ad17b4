package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/dense"
	"github.com/gnnprobe/gnnprobe/internal/layout/field"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// repeats matters to the store, which knows a model by its trace.
func (s *subject) repeats(context.Context) error {
	first, err1 := gnn.Fingerprint(s.Model().Architecture(), s.Model().Shape())
	second, err2 := gnn.Fingerprint(s.Model().Architecture(), s.Model().Shape())
	if err := cmp.Or(err1, err2); err != nil || first == second {
		return err
	}
	return errors.New("two traces differ: draw random numbers through Dropout and Init alone")
}

// mixesRows explains a failure of a function that is not row by row.
func mixesRows(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; a function given to Map or Transform must treat each row on its own", err)
}

func (s *subject) ignoresOrder(context.Context) error {
	order := seeded.Rand(s.job.Seed, "order").Perm(nodes)
	d := graphs.Data{Nodes: nodes, Features: s.Graph().Features().Select(order)}
	for l := range s.Graph().Links() {
		d.Links = append(d.Links, graphs.Link{U: slices.Index(order, l.U), V: slices.Index(order, l.V)})
	}
	shuffled, err := graphs.New(d)
	if err != nil {
		return err
	}
	got, err := s.predict(s.Model(), shuffled)
	if err != nil {
		return err
	}
	return mixesRows(agree(got, s.logitsOf(order)))
}

func (s *subject) logitsOf(targets []int) (logits []float32) {
	for _, v := range targets {
		logits = append(logits, s.logits[v*classes:][:classes]...)
	}
	return logits
}

var explained = []int{hub, blank, nodes - 2, isolated}

func (s *subject) isLocal(context.Context) error {
	for _, kind := range []gnn.FeatureMask{gnn.NoFeatures, gnn.PerEntry} {
		err := s.matches(s.logitsOf(explained), func(t *device.Trace) *graph.Node {
			f := field.New(t, engine.Of(s), explained, kind)
			return f.Logits(graph.Ones(t.Graph, device.Shape(f.Slots, 1)), graph.Ones(t.Graph, device.Shape(f.FeatureSlots, 1)))
		})
		if errors.Is(err, gnn.ErrIgnoresMask) {
			return err
		} else if err != nil {
			return mixesRows(err)
		}
	}
	return nil
}

func (s *subject) heedsMasks(context.Context) error {
	return s.checkGradient(len(explained), func(t *device.Trace) (int, func(*graph.Node) *graph.Node) {
		f := field.New(t, engine.Of(s), explained, gnn.NoFeatures)
		return f.Slots, func(mask *graph.Node) *graph.Node { return f.Logits(mask) }
	})
}

// edit cuts a node off, and links the one that had no links.
func (s *subject) edit() (flips graphs.Flips, edges []gnn.Edge, strengths []float32) {
	flips = s.Graph().Toggle([]graphs.Link{{U: nodes - 3, V: nodes - 2}, {U: hub, V: 2}, {U: hub, V: isolated}, {U: blank, V: nodes / 2}})
	links := slices.AppendSeq(slices.Clone(flips.Insert), s.Graph().Links())
	for _, l := range links {
		if slices.Contains(flips.Delete, l) {
			strengths = append(strengths, 0, 0)
		} else {
			strengths = append(strengths, 1, 1)
		}
	}
	return flips, gnn.BothWays(links), strengths
}

func (s *subject) followsEdits(context.Context) error {
	flips, edges, strengths := s.edit()
	edited, err := s.Graph().Apply(flips)
	if err != nil {
		return err
	}
	want, err := s.predict(s.Model(), edited)
	if err != nil {
		return err
	}
	adjacency := make([]float32, nodes*nodes)
	for i, e := range edges {
		adjacency[e.Target*nodes+e.Source] = strengths[i]
	}
	return cmp.Or(
		s.matches(want, func(t *device.Trace) *graph.Node {
			return whole.Logits(t, engine.Of(s), edges, t.Floats(strengths, len(edges), 1), nil)
		}),
		s.matches(want, func(t *device.Trace) *graph.Node {
			return dense.Logits(t, engine.Of(s), t.Floats(adjacency, nodes, nodes), nil)
		}),
	)
}

func (s *subject) heedsStrengths(context.Context) error {
	_, edges, strengths := s.edit()
	out, err := s.job.Device.Eval(func(t *device.Trace) []*graph.Node {
		w := t.Floats(strengths, len(edges), 1)
		return autodiff.Gradient(graph.ReduceAllSum(ops.Rows(whole.Logits(t, engine.Of(s), edges, w, nil), 0, nodes)), w)
	})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(out[0], func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
		return errors.New("the gradient is not finite where a node has lost its links")
	}
	return s.checkGradient(nodes, func(t *device.Trace) (int, func(*graph.Node) *graph.Node) {
		return len(edges), func(w *graph.Node) *graph.Node { return whole.Logits(t, engine.Of(s), edges, w, nil) }
	})
}

// checkGradient compares the gradient of some rows of logits, with respect to a
// column of numbers on the edges, with finite differences. Setup returns the
// column's length and the logits as its function. A step across an activation's
// kink spoils one difference, so most of the directions must agree, not all.
func (s *subject) checkGradient(rows int, setup func(*device.Trace) (int, func(*graph.Node) *graph.Node)) error {
	const directions, step = 5, 2e-3
	out, err := s.job.Device.Eval(func(t *device.Trace) (slopes []*graph.Node) {
		random := seeded.Rand(s.job.Seed, "gradient")
		length, logits := setup(t)
		mix := t.Floats(seeded.Uniform(random, rows*classes, 1), rows, classes)
		score := func(w *graph.Node) *graph.Node {
			return graph.ReduceAllSum(graph.Mul(ops.Rows(logits(w), 0, rows), mix))
		}
		column := func(bound float64) *graph.Node { return t.Floats(seeded.Uniform(random, length, bound), length, 1) }
		at := graph.AddScalar(column(0.2), 0.6)
		gradient := autodiff.Gradient(score(at), at)[0]
		for range directions {
			move := column(step)
			difference := graph.DivScalar(graph.Sub(score(graph.Add(at, move)), score(graph.Sub(at, move))), 2*step)
			slopes = append(slopes, graph.Stack([]*graph.Node{graph.DivScalar(graph.ReduceAllSum(graph.Mul(gradient, move)), step), difference}, 0))
		}
		return slopes
	})
	if err != nil {
		return err
	}
	var largest float64
	for _, pair := range out {
		largest = math.Max(largest, math.Abs(float64(pair[1])))
	}
	if largest == 0 {
		return errors.New("the output does not depend on the messages")
	}
	wrong := slices.DeleteFunc(out, func(pair []float32) bool { return math.Abs(float64(pair[0]-pair[1])) <= 0.05*largest })
	if len(wrong) > directions/2 {
		return fmt.Errorf("a slope is %.3g by the gradient, but %.3g by finite differences", wrong[0][0], wrong[0][1])
	}
	return nil
}

func (s *subject) learns(ctx context.Context) error {
	trained, _, err := gnn.Training{Epochs: 30}.Refit(ctx, s.Model(), s.Graph(), s.job)
	if err != nil {
		return err
	}
	logits, err := s.predict(trained, s.Graph())
	if err != nil {
		return err
	}
	if before, after := s.loss(s.logits), s.loss(logits); !(after < 0.99*before) {
		return fmt.Errorf("it goes from %.4g to %.4g", before, after)
	}
	return nil
}

// loss is the mean cross-entropy, without dropout.
func (s *subject) loss(logits []float32) (mean float64) {
	for v, label := range s.Graph().Labels() {
		var row [classes]float64
		for class := range row {
			row[class] = float64(logits[v*classes+class])
		}
		mean += (floats.LogSumExp(row[:]) - row[label]) / nodes
	}
	return mean
}

func (s *subject) survivesSaving(context.Context) error {
	var file bytes.Buffer
	if err := s.Encode(&file); err != nil {
		return err
	}
	m, err := gnn.Decode(file.Bytes(), gnn.Known{Architecture: s.Model().Architecture()})
	if err != nil {
		return err
	}
	got, err := s.predict(m, s.Graph())
	if err != nil {
		return err
	}
	return agree(got, s.logits)
}
