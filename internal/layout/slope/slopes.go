// Package slope gives a loss's derivative along the strength of any pair of nodes,
// linked or not, without passing messages along the pairs.
//
// An edge reaches a network only as its strength times a term, in some sums at its
// ends. So one pass over the graph notes each sum and the loss's gradient there.
// A second pass replays the network along any edges, with the noted sums in place
// of their own, and an edge's slope is its terms times those gradients.
package slope

import (
	"context"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/layout/whole"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Slopes holds the notes of one pass. Call At before Of, and Close at the end.
type Slopes struct {
	bound  *engine.Bound
	job    device.Job
	noted  []*tensors.Tensor // every reduction's result, and then the gradient at each sum
	replay *device.Program
}

// New returns Slopes for a network on a graph.
func New(b *engine.Bound, job device.Job) *Slopes { return &Slopes{bound: b, job: job.Quiet()} }

// Loss traces a scalar from the logits that whole.Logits gives.
type Loss = func(t *device.Trace, logits *graph.Node) *graph.Node

// At sets the graph and the loss. Strengths, one for each edge, may be nil.
func (s *Slopes) At(edges []graphs.Edge, strengths []float32, loss Loss) error {
	if s.bound.Hops == 0 {
		return engine.ErrIgnoresMask
	}
	d := s.job.On()
	program, err := d.Compile(func(t *device.Trace) []*graph.Node {
		var strength *graph.Node
		if strengths != nil {
			strength = t.Feed(ops.Column(slices.Clip(strengths), ops.Padded(d, len(strengths)), 0))
		}
		h, n := whole.NewHop(t, s.bound, edges, strength), &notes{}
		h.Targets, h.Senders = noting{h.Targets, n}, noting{h.Senders, n}
		h.Wiring = nil // so that every reduction goes through the notes
		value := loss(t, h.Logits(s.bound, nil))
		return append(n.results, autodiff.Gradient(value, n.sums...)...)
	})
	if err != nil {
		return err
	}
	defer program.Close()
	device.Free(s.noted...)
	s.noted, err = program.Run()
	return err
}

// Of returns the slope of each pair, all of whose graphs.EdgesOf move together.
// It takes O(pairs) time and memory.
func (s *Slopes) Of(ctx context.Context, pairs []graphs.Link) (_ []float32, err error) {
	if s.replay == nil {
		if s.replay, err = s.job.On().Compile(s.traceReplay); err != nil {
			return nil, err
		}
	}
	slopes, size := make([]float32, len(pairs)), s.edgesInRun()/s.edgesOfPair()
	err = s.job.Each(ctx, (len(pairs)+size-1)/size, func(i int) error {
		from, to := i*size, min((i+1)*size, len(pairs))
		return s.ofFirstCopies(pairs[from:to], slopes[from:to])
	})
	if err == nil && s.bound.Graph.HasRepeats() {
		err = s.addRepeats(pairs, slopes)
	}
	return slopes, err
}

// ofFirstCopies writes the slopes of as many pairs as fit in a run, without their repeats.
func (s *Slopes) ofFirstCopies(pairs []graphs.Link, slopes []float32) error {
	each := s.edgesOfPair()
	r := s.newRun(each * len(pairs))
	for i, l := range pairs {
		if r.set(each*i, l.U, l.V); each == 2 {
			r.set(2*i+1, l.V, l.U)
		}
	}
	ofEdges, err := s.run(r)
	for e, slope := range ofEdges {
		slopes[e>>(each-1)] += slope
	}
	return err
}

func (s *Slopes) addRepeats(pairs []graphs.Link, slopes []float32) error {
	type repeat struct {
		graphs.Edge
		pair int
	}
	var repeats []repeat
	var edges []graphs.Edge
	for i, l := range pairs {
		edges = s.bound.Graph.AppendEdgesOf(edges[:0], l)
		for _, e := range edges {
			if e.Copy > 0 {
				repeats = append(repeats, repeat{e, i})
			}
		}
	}
	for part := range slices.Chunk(repeats, s.edgesInRun()) {
		r := s.newRun(len(part))
		for i, e := range part {
			r.set(i, e.Source, e.Target)
			r.copies = append(r.copies, e.Copy)
		}
		ofEdges, err := s.run(r)
		if err != nil {
			return err
		}
		for e, slope := range ofEdges {
			slopes[part[e].pair] += slope
		}
	}
	return nil
}

func (s *Slopes) edgesOfPair() int {
	if s.bound.Graph.Directed() {
		return 1
	}
	return 2
}

// edgesInRun keeps a run in a core's cache, unless the work on the nodes, which
// each run repeats, would outweigh that on the edges.
func (s *Slopes) edgesInRun() int {
	nodes := s.bound.Graph.NumNodes()
	pairs := max(4096/min(s.bound.EdgeCost(), 16), nodes/2)
	if s.job.On().Accelerated() {
		pairs = max(pairs, 1<<18)
	}
	return 2 * min(pairs, nodes*nodes)
}

// edgeRun lists the edges of one run of the replay.
type edgeRun struct {
	sources, targets []int32
	copies           []int // nil if each edge is the first of its copies
}

func (s *Slopes) newRun(edges int) *edgeRun {
	return &edgeRun{sources: make([]int32, edges, s.edgesInRun()), targets: make([]int32, edges, s.edgesInRun())}
}

func (r *edgeRun) set(i, source, target int) {
	r.sources[i], r.targets[i] = int32(source), int32(target)
}

func (r *edgeRun) ids(g *graphs.Graph) []int32 {
	ids := make([]int32, len(r.sources))
	for i := range ids {
		e := graphs.Edge{Source: int(r.sources[i]), Target: int(r.targets[i])}
		if r.copies != nil {
			e.Copy = r.copies[i]
		}
		ids[i] = int32(g.EdgeID(e))
	}
	return ids
}

// run returns the slope of each of r's edges.
func (s *Slopes) run(r *edgeRun) ([]float32, error) {
	size := s.edgesInRun()
	arguments := []*tensors.Tensor{ops.Column(r.sources, size, 0), ops.Column(r.targets, size, 0)}
	if g := s.bound.Graph; engine.KindOf(g).Columns() > 0 {
		arguments = append(arguments, flat.DataArgument(g, r.ids(g), size))
	}
	defer device.Free(arguments...)
	out, err := s.replay.Advance(nil, slices.Concat(arguments, s.noted)...)
	if err != nil {
		return nil, err
	}
	return out[0][:len(r.sources)], nil
}

// traceReplay takes the arguments that run gives to the slopes [edges, 1].
func (s *Slopes) traceReplay(t *device.Trace) []*graph.Node {
	size, rows := s.edgesInRun(), s.noted[0].Shape().Dim(0)
	p, ones := s.bound.NewPass(t), graph.Ones(t.Graph, device.Shape(size, 1))
	sources, targets := ops.ArgumentIndex(t, size, rows), ops.ArgumentIndex(t, size, rows)
	h := whole.Hop{Hop: &flat.Hop{
		Pass: p, Selves: ops.SameIndex(), Sources: sources,
		Strength: ones, Added: graph.ZerosLike(ones), Carried: flat.TakeData(p, size),
	}}
	r := &replay{noted: t.Arguments(s.noted)}
	h.Targets, h.Senders = replaying{targets, r}, replaying{sources, r}
	h.Logits(s.bound, nil)

	slopes, gradients := graph.ZerosLike(ones), r.noted
	for i, sum := range r.sums {
		terms := graph.Mul(sum.terms, sum.ends.Gather(gradients[i]))
		slopes = graph.Add(slopes, graph.ReduceAndKeep(terms, graph.ReduceSum, 1))
	}
	return []*graph.Node{slopes}
}

// Close frees the device's memory.
func (s *Slopes) Close() {
	if device.Free(s.noted...); s.replay != nil {
		s.replay.Close()
	}
}
