package trial

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Run returns the logits [rows, classes] of all that was listed since the last Run.
func (t *Trials) Run() ([]float32, error) {
	defer t.forget()
	if t.bound.TakesSparseMax() && !t.device.Accelerated() {
		return t.runOnce()
	}
	return t.runCompiled()
}

// forget empties the lists, and keeps their room.
func (t *Trials) forget() {
	t.runStamp++
	for i := range t.levels {
		l := &t.levels[i]
		l.self = l.self[:0]
		l.edges.forget()
		for c := range l.counts {
			l.counts[c] = l.counts[c][:0]
		}
	}
}

// runOnce traces a program for these lists alone. That is slower than to pass them
// to a compiled one, but a maximum can then skip the zeros of sparse features.
func (t *Trials) runOnce() ([]float32, error) {
	b, inputs := t.bound, &t.levels[0]
	out, err := t.device.Eval(func(trace *device.Trace) []*graph.Node {
		trace.ForwardOnly = true
		p := b.NewPass(trace)
		for below, l := range t.levels[1:] {
			p.Hops = append(p.Hops, flat.New(p, l.edges.wiring(b.Graph, l.self), len(t.levels[below].self)))
		}
		var nodes []int
		for _, v := range inputs.self {
			nodes = append(nodes, int(v))
		}
		nodes = p.Padded(nodes)
		p.Tally = func(c engine.Count) *graph.Node {
			return trace.Feed(ops.Column(inputs.counts[slices.Index(b.Counts, c)], len(nodes), 1))
		}
		return []*graph.Node{b.Logits(p, nodes, nil)}
	})
	if err != nil {
		return nil, err
	}
	return out[0], nil
}

// runCompiled passes the lists to one program, which it compiles again if they outgrow it.
func (t *Trials) runCompiled() (_ []float32, err error) {
	if t.grow() {
		t.Close()
		if t.program, err = t.device.Compile(t.trace); err != nil {
			return nil, err
		}
	}
	var arguments []*tensors.Tensor
	for i := range t.levels {
		l := &t.levels[i]
		arguments = append(arguments, ops.Column(l.self, l.rowRoom, 0))
		for _, counts := range l.counts {
			arguments = append(arguments, ops.Column(counts, l.rowRoom, 1))
		}
		if i > 0 {
			arguments = append(arguments, l.edges.arguments(t.bound.Graph, l.bundleRoom)...)
		}
	}
	defer device.Free(arguments...)
	out, err := t.program.Advance(nil, arguments...)
	if err != nil {
		return nil, err
	}
	return out[0], nil
}

// grow reports whether the program lacks room. Room only grows, so few programs
// are compiled.
func (t *Trials) grow() (grown bool) {
	const step = 64
	fit := func(room *int, n int) {
		if n >= *room {
			*room, grown = ops.Padded(t.device, (n+n/16)/step*step+step), true
		}
	}
	for i := range t.levels {
		l := &t.levels[i]
		fit(&l.rowRoom, len(l.self))
		fit(&l.bundleRoom, len(l.edges.targets))
	}
	return grown
}

// trace takes the arguments that runCompiled gives.
func (t *Trials) trace(trace *device.Trace) []*graph.Node {
	trace.ForwardOnly = true
	b, p, below := t.bound, t.bound.NewPass(trace), t.levels[0].rowRoom
	nodes, counts := ops.ArgumentIndex(trace, below, b.Graph.NumNodes()), map[engine.Count]*graph.Node{}
	for _, c := range b.Counts {
		counts[c] = trace.Argument(device.Shape(below, 1))
	}
	p.Tally = func(c engine.Count) *graph.Node { return counts[c] }
	for _, l := range t.levels[1:] {
		p.Hops, below = append(p.Hops, newBundledHop(p, below, l.rowRoom, l.bundleRoom)), l.rowRoom
	}
	return []*graph.Node{b.Run(p, b.GatheredInput(p, nodes), nil).Get()}
}

// Close frees the device's memory.
func (t *Trials) Close() {
	if t.program != nil {
		t.program.Close()
		t.program = nil
	}
}
