package gnn

import (
	"context"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Slopes gives a loss's derivative along the strength of any pair of nodes,
// linked or not, without passing messages along the pairs.
//
// An edge reaches the model only as its strength times a term, in some sums at
// its target. So one pass over the graph notes each sum and the loss's gradient
// there, and a pair's slope is its terms times those gradients.
type Slopes struct {
	binding *Binding
	job     device.Job
	noted   []*tensors.Tensor
	replay  *device.Program
}

// Slopes returns Slopes for the model. Call At before Of, and Close at the end.
func (b *Binding) Slopes(job device.Job) *Slopes { return &Slopes{binding: b, job: job.Quiet()} }

// At sets the graph and the loss. Strengths, one for each edge, may be nil. The
// logits are those of Binding.Soft.
func (s *Slopes) At(edges []Edge, strengths []float32, loss func(t *device.Trace, logits *graph.Node) *graph.Node) error {
	d := s.job.On()
	program, err := d.Compile(func(t *device.Trace) []*graph.Node {
		var strength *graph.Node
		if strengths != nil {
			strength = t.Feed(ops.Column(slices.Clip(strengths), ops.Padded(d, len(strengths)), 0))
		}
		h := s.binding.softHop(t, edges, strength)
		notes := &noting{grouping: h.group}
		h.group = notes
		value := loss(t, s.binding.whole(h, nil))
		if len(notes.sums) == 0 {
			panic(ErrIgnoresMask)
		}
		return append(notes.values, autodiff.Gradient(value, notes.sums...)...)
	})
	if err != nil {
		return err
	}
	defer program.Close()
	device.Free(s.noted...)
	s.noted, err = program.Run()
	return err
}

// Of returns the slope of each pair, whose two edges move together. It takes
// O(pairs) time and memory.
func (s *Slopes) Of(ctx context.Context, pairs []graphs.Link) (_ []float32, err error) {
	size := s.pairsInRun()
	if s.replay == nil {
		if s.replay, err = s.job.On().Compile(s.traceReplay); err != nil {
			return nil, err
		}
	}
	slopes := make([]float32, len(pairs))
	return slopes, s.job.Each(ctx, (len(pairs)+size-1)/size, func(i int) error {
		part := pairs[i*size : min((i+1)*size, len(pairs))]
		sources, targets := make([]int32, 2*size), make([]int32, 2*size)
		for k, l := range part {
			sources[k], targets[k], sources[size+k], targets[size+k] = int32(l.U), int32(l.V), int32(l.V), int32(l.U)
		}
		ends := []*tensors.Tensor{ops.Column(sources, 2*size, 0), ops.Column(targets, 2*size, 0)}
		defer device.Free(ends...)
		out, err := s.replay.Advance(nil, slices.Concat(ends, s.noted)...)
		if err == nil {
			copy(slopes[i*size:], out[0][:len(part)])
		}
		return err
	})
}

// pairsInRun keeps a run in a core's cache, unless the work on the nodes, which
// each run repeats, would outweigh that on the pairs.
func (s *Slopes) pairsInRun() int {
	nodes, d := s.binding.graph.NumNodes(), s.job.On()
	size := max(4096, nodes/2)
	if d.Accelerated() {
		size = max(size, 1<<18)
	}
	return min(size, nodes*nodes)
}

func (s *Slopes) traceReplay(t *device.Trace) []*graph.Node {
	size, rows := s.pairsInRun(), s.noted[0].Shape().Dim(0)
	sources, targets := ops.ArgumentIndex(t, 2*size, rows), ops.ArgumentIndex(t, 2*size, rows)
	ones := graph.Ones(t.Graph, device.Shape(2*size, 1))
	notes := &replaying{grouping: targets, noted: t.Arguments(s.noted)}
	s.binding.whole(&flatHop{
		pass: &pass{trace: t}, selves: ops.SameIndex(), sources: sources, group: notes, link: ones, isLoop: graph.ZerosLike(ones),
	}, nil)
	slopes := graph.ZerosLike(ones)
	for i, terms := range notes.terms { // what is left of the notes is the gradients
		slopes = graph.Add(slopes, graph.ReduceAndKeep(graph.Mul(terms, targets.Gather(notes.noted[i])), graph.ReduceSum, 1))
	}
	return []*graph.Node{graph.Add(ops.Rows(slopes, 0, size), ops.Rows(slopes, size, 2*size))}
}

// Close frees the device's memory.
func (s *Slopes) Close() {
	if device.Free(s.noted...); s.replay != nil {
		s.replay.Close()
	}
}

// noting keeps every value that edges are reduced to, and among them the sums.
type noting struct {
	grouping
	values, sums []*graph.Node
}

func (n *noting) Sum(edges *graph.Node) *graph.Node {
	sum := n.grouping.Sum(edges)
	n.values, n.sums = append(n.values, sum), append(n.sums, sum)
	return sum
}

func (n *noting) Max(edges *graph.Node) *graph.Node {
	n.values = append(n.values, n.grouping.Max(edges))
	return n.values[len(n.values)-1]
}

// replaying answers with the noted values, in order, and keeps the terms that
// its own edges would have added.
type replaying struct {
	grouping
	noted, terms []*graph.Node
}

func (r *replaying) Sum(edges *graph.Node) *graph.Node {
	r.terms = append(r.terms, edges)
	return r.Max(edges)
}

func (r *replaying) Max(*graph.Node) (value *graph.Node) {
	value, r.noted = r.noted[0], r.noted[1:]
	return value
}
