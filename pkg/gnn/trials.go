package gnn

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Trials runs the model on many small edits of a graph in one call. An edit gets
// rows of its own only for the values that it can change and that a target
// needs; all edits share the rest. It is not safe for concurrent use.
type Trials struct {
	binding  *Binding
	device   *device.Device
	links    *graphs.Draft
	isTarget []bool

	levels []trialLevel
	// A mark counts only while its stamp is that of the present run or edit.
	runStamp, editStamp int32
	distance            []mark // from the edit's ends
	reached             []int

	program *device.Program
}

type mark struct{ stamp, value int32 }

// trialLevel lists the rows after some number of hops, and the edges into them.
type trialLevel struct {
	shared, own []mark // each node's row

	self   []int32 // each row's row one level down; at level 0, its node
	degree []float32
	edges  bundles

	rowRoom, bundleRoom int // in the program
}

// Trials returns Trials for the targets' logits. Close it at the end.
func (b *Binding) Trials(d *device.Device, targets []int) *Trials {
	n := b.graph.NumNodes()
	t := &Trials{binding: b, device: d, links: b.graph.Draft(), isTarget: make([]bool, n), distance: make([]mark, n), runStamp: 1}
	for _, v := range targets {
		t.isTarget[v] = true
	}
	for range b.model.hops + 1 {
		t.levels = append(t.levels, trialLevel{shared: make([]mark, n), own: make([]mark, n)})
	}
	return t
}

// Output says in which row of Run's result a node's logits will be.
type Output struct{ Node, Row int32 }

// Try lists, for the next Run, the graph with the pairs toggled. It appends to
// outputs the targets whose logits that can change.
func (t *Trials) Try(pairs []graphs.Link, outputs []Output) []Output {
	t.links.Toggle(pairs)
	for _, v := range t.spread(pairs) {
		if t.isTarget[v] {
			outputs = append(outputs, Output{int32(v), t.row(len(t.levels)-1, v)})
		}
	}
	t.links.Toggle(pairs)
	return outputs
}

// Ask lists, for the next Run, some nodes on the graph as it is.
func (t *Trials) Ask(nodes []int) (outputs []Output) {
	t.editStamp++
	for _, v := range nodes {
		outputs = append(outputs, Output{int32(v), t.row(len(t.levels)-1, v)})
	}
	return outputs
}

// Keep toggles the pairs for good, and returns the targets whose logits that
// can change. Nothing may be listed for a Run.
func (t *Trials) Keep(pairs []graphs.Link) []int {
	t.links.Toggle(pairs)
	return slices.DeleteFunc(slices.Clone(t.spread(pairs)), func(v int) bool { return !t.isTarget[v] })
}

// Neighbours returns v's neighbours after the edits kept so far.
func (t *Trials) Neighbours(v int) []int { return t.links.Neighbours(v) }

// Edges returns the number of edges listed for the next Run, which its time and
// memory follow.
func (t *Trials) Edges() (n int) {
	for _, l := range t.levels {
		n += len(l.edges.sources)
	}
	return n
}

// spread marks the nodes whose values the toggled pairs can change, each with
// the first level at which they can.
func (t *Trials) spread(pairs []graphs.Link) []int {
	t.editStamp++
	t.reached = t.reached[:0]
	level := 0
	reach := func(v int) {
		if t.distance[v].stamp != t.editStamp {
			t.distance[v], t.reached = mark{t.editStamp, int32(level)}, append(t.reached, v)
		}
	}
	for _, l := range pairs {
		reach(l.U)
		reach(l.V)
	}
	if !t.binding.model.sendsDegree { // then the first hop changes the ends alone
		level = 1
	}
	for done := 0; level < len(t.levels)-1; {
		frontier := t.reached[done:]
		done, level = len(t.reached), level+1
		for _, u := range frontier {
			for _, v := range t.links.Neighbours(u) {
				reach(v)
			}
		}
	}
	return t.reached
}

// row returns the row of v's values at a level, and lists it if it is new.
func (t *Trials) row(level, v int) int32 {
	l := &t.levels[level]
	place, stamp := &l.shared[v], t.runStamp
	if d := t.distance[v]; d.stamp == t.editStamp && int(d.value) <= level {
		place, stamp = &l.own[v], t.editStamp
	}
	if place.stamp != stamp {
		*place = mark{stamp, t.addRow(level, v)}
	}
	return place.value
}

func (t *Trials) addRow(level, v int) int32 {
	l, neighbours := &t.levels[level], t.links.Neighbours(v)
	row := int32(len(l.self))
	if level == 0 {
		l.self, l.degree = append(l.self, int32(v)), append(l.degree, float32(len(neighbours)))
		return row
	}
	l.self = append(l.self, t.row(level-1, v))
	l.edges.sources = append(l.edges.sources, l.self[row])
	for _, u := range neighbours {
		l.edges.sources = append(l.edges.sources, t.row(level-1, u))
	}
	l.edges.close(row)
	return row
}

// Run returns the logits [rows, classes] of all that was listed since the last Run.
func (t *Trials) Run() (_ []float32, err error) {
	if t.grow() {
		t.Close()
		if t.program, err = t.device.Compile(t.trace); err != nil {
			return nil, err
		}
	}
	var arguments []*tensors.Tensor
	for i := range t.levels {
		l := &t.levels[i]
		if arguments = append(arguments, ops.Column(l.self, l.rowRoom, 0)); i == 0 {
			arguments = append(arguments, ops.Column(l.degree, l.rowRoom, 1))
		} else {
			arguments = append(arguments, l.edges.flush(l.bundleRoom)...)
		}
		l.self, l.degree = l.self[:0], l.degree[:0]
	}
	defer device.Free(arguments...)
	t.runStamp++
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

func (t *Trials) trace(trace *device.Trace) []*graph.Node {
	p, below := &pass{trace: trace}, t.levels[0].rowRoom
	nodes, degree := ops.ArgumentIndex(trace, below, t.binding.graph.NumNodes()), trace.Argument(device.Shape(below, 1))
	p.degree = p.constant(func() *graph.Node { return degree })
	for _, l := range t.levels[1:] {
		p.hops, below = append(p.hops, newBundledHop(p, below, l.rowRoom, l.bundleRoom)), l.rowRoom
	}
	return []*graph.Node{t.binding.run(p, t.binding.gatheredInput(p, nodes), trace.FeedAll(t.binding.model.Tensors()))}
}

// Close frees the device's memory.
func (t *Trials) Close() {
	if t.program != nil {
		t.program.Close()
		t.program = nil
	}
}
