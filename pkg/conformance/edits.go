package conformance

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/internal/layout/dense"
	"github.com/gnnprobe/gnnprobe/internal/layout/slope"
	"github.com/gnnprobe/gnnprobe/internal/layout/trial"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// toggled are the pairs that the checks of edits flip. They cut a node off, delete
// a link of the hub, link the node that had no links, and join two far nodes.
var toggled = []graphs.Link{
	{U: nodes - 3, V: nodes - 2}, {U: hub, V: 2}, {U: hub, V: isolated}, {U: blank, V: nodes / 2},
}

// softEdit returns the graph's edges and those that toggled inserts, each with
// the strength that it has after the edit.
func (s *subject) softEdit() (edges []graphs.Edge, strengths []float32) {
	g := s.Graph()
	flips := g.Toggle(toggled)
	edges = g.EdgesAfter(graphs.Flips{Insert: flips.Insert})
	strengths = slices.Repeat([]float32{1}, len(edges))
	for i, e := range edges {
		if slices.Contains(flips.Delete, g.Link(e.Source, e.Target)) {
			strengths[i] = 0
		}
	}
	return edges, strengths
}

func (s *subject) followsEdits(context.Context) error {
	want, err := s.logitsAfter(s.Graph().Toggle(toggled))
	if err != nil {
		return err
	}
	b := engine.Of(s)
	edges, strengths := s.softEdit()
	err = s.matches(want, func(t *device.Trace) *graph.Node {
		return whole.Logits(t, b, edges, t.Floats(strengths, len(edges), 1), nil)
	})
	if err != nil || !dense.Fits(b) {
		return err
	}
	adjacency := make([]float32, nodes*nodes)
	for i, e := range edges {
		adjacency[e.Target*nodes+e.Source] = strengths[i]
	}
	return s.matches(want, func(t *device.Trace) *graph.Node {
		return dense.Logits(t, b, t.Floats(adjacency, nodes, nodes), nil)
	})
}

// mixedLogits is a loss that depends on every logit in a way of its own.
func mixedLogits(t *device.Trace, logits *graph.Node) *graph.Node {
	mix := t.Floats(seeded.Uniform(seeded.Rand(0, "mix"), nodes*classes, 1), nodes, classes)
	return graph.ReduceAllSum(graph.Mul(ops.Rows(logits, 0, nodes), mix))
}

// softGradient returns the gradient of mixedLogits along each edge's strength.
func (s *subject) softGradient(edges []graphs.Edge, strengths []float32) ([]float32, error) {
	out, err := s.job.Device.Eval(func(t *device.Trace) []*graph.Node {
		w := t.Floats(strengths, len(edges), 1)
		return autodiff.Gradient(mixedLogits(t, whole.Logits(t, engine.Of(s), edges, w, nil)), w)
	})
	if err != nil {
		return nil, err
	}
	return out[0], nil
}

func (s *subject) heedsStrengths(context.Context) error {
	edges, strengths := s.softEdit()
	gradient, err := s.softGradient(edges, strengths)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(gradient, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
		return errors.New("the gradient is not finite where a node has lost its links")
	}
	return s.checkGradient(nodes, func(t *device.Trace) (int, func(*graph.Node) *graph.Node) {
		return len(edges), func(w *graph.Node) *graph.Node { return whole.Logits(t, engine.Of(s), edges, w, nil) }
	})
}

// hasSlopes compares the slope of every pair with the gradient when each missing
// pair is a soft edge of strength 0.
func (s *subject) hasSlopes(ctx context.Context) error {
	g, pairs := s.Graph(), s.allPairs()
	slopes := slope.New(engine.Of(s), s.job)
	defer slopes.Close()
	if err := slopes.At(g.Edges(), nil, mixedLogits); err != nil {
		return err
	}
	got, err := slopes.Of(ctx, pairs)
	if err != nil {
		return err
	}
	edges := g.EdgesAfter(graphs.Flips{Insert: g.Toggle(pairs).Insert})
	gradient, err := s.softGradient(edges, ops.Pad(slices.Repeat([]float32{1}, g.NumEdges()), len(edges), 0))
	if err != nil {
		return err
	}
	want := make([]float32, len(pairs))
	for i, e := range edges {
		if e.Source != e.Target {
			want[slices.Index(pairs, g.Link(e.Source, e.Target))] += gradient[i]
		}
	}
	return agree("slope", got, want)
}

func (s *subject) allPairs() (pairs []graphs.Link) {
	for u := range nodes {
		for v := range nodes {
			if l := (graphs.Link{U: u, V: v}); u != v && l == s.Graph().Link(u, v) {
				pairs = append(pairs, l)
			}
		}
	}
	return pairs
}

// scoresTrials keeps one flip, and then tries each of the others, and all of them.
func (s *subject) scoresTrials(context.Context) error {
	g, kept, others := s.Graph(), toggled[:1], toggled[1:]
	trials := trial.New(s.job.Device, engine.Of(s), g.Nodes())
	defer trials.Close()
	trials.Keep(kept)
	edits := append(slices.Collect(slices.Chunk(others, 1)), others)
	changed := make([][]trial.Output, len(edits))
	for i, pairs := range edits {
		changed[i] = trials.Try(pairs, nil)
	}
	unchanged := trials.Ask(g.Nodes())
	logits, err := trials.Run()
	if err != nil {
		return err
	}
	for i, pairs := range edits {
		want, err := s.logitsAfter(g.Toggle(slices.Concat(kept, pairs)))
		if err != nil {
			return err
		}
		got := make([]float32, nodes*classes)
		for _, o := range slices.Concat(unchanged, changed[i]) {
			copy(row(got, int(o.Node)), row(logits, int(o.Row)))
		}
		if err := agree("logit", got, want); err != nil {
			return mixesRows(err)
		}
	}
	return nil
}

// playsCoalitions deletes the first two links that influence the hub, and then all the others.
func (s *subject) playsCoalitions(context.Context) error {
	r := coalition.NewRunner(s.job.Device, engine.Of(s))
	defer r.Close()
	players := r.Influencing(hub)
	first := coalition.First(min(len(players), 2))
	got, err := r.Play([]coalition.Game{{Target: hub, Players: players}}, []coalition.Coalition{{Listed: first}, {Listed: first, Alone: true}})
	if err != nil {
		return err
	}
	var want []float32
	for _, deleted := range [][]graphs.Link{players[:len(first)], players[len(first):]} {
		logits, err := s.logitsAfter(s.Graph().Toggle(deleted))
		if err != nil {
			return err
		}
		want = append(want, row(logits, hub)...)
	}
	return mixesRows(agree("logit", got, want))
}
