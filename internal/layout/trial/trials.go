// Package trial scores many small edits of a graph exactly, at the cost of what each changes.
package trial

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Trials runs the model on many small edits of a graph in one call. An edit gets
// rows of its own only for the values that it can change and that a target
// needs; all edits share the rest. It is not safe for concurrent use.
type Trials struct {
	bound    *engine.Bound
	device   *device.Device
	links    *graphs.Draft
	isTarget []bool
	// editsSource says that an edge changes its source too, and not only its target.
	editsSource bool
	carriesData bool

	levels []trialLevel
	// A mark counts only while its stamp is that of the present run or edit.
	runStamp, editStamp int32
	distance            []mark // from the edit's ends
	reached             []int

	program *device.Program
}

// mark is a number that is forgotten when its stamp goes out of date, so nothing needs clearing.
type mark struct{ stamp, value int32 }

// trialLevel lists the rows after some number of hops, and the edges into them.
type trialLevel struct {
	shared, own []mark // each node's row: for all the edits that leave it alone, and for the present one

	self   []int32     // each row's row one level down; at level 0, its node
	counts [][]float32 // at level 0, each of the network's Counts
	edges  bundles

	rowRoom, bundleRoom int // in the program
}

// New returns Trials for the targets' logits. Close it at the end.
func New(d *device.Device, b *engine.Bound, targets []int) *Trials {
	g, n := b.Graph, b.Graph.NumNodes()
	t := &Trials{
		bound: b, device: d, links: g.Draft(), isTarget: make([]bool, n), distance: make([]mark, n), runStamp: 1,
		editsSource: !g.Directed() || b.CountsOutgoing(),
		carriesData: engine.KindOf(g).Columns() > 0,
	}
	for _, v := range targets {
		t.isTarget[v] = true
	}
	for range b.Hops + 1 {
		t.levels = append(t.levels, trialLevel{shared: make([]mark, n), own: make([]mark, n)})
	}
	t.levels[0].counts = make([][]float32, len(b.Counts))
	return t
}

// Output says in which row of Run's result a node's logits will be.
type Output struct{ Node, Row int32 }

// Try lists, for the next Run, the graph with the pairs toggled. It appends to
// outputs the targets whose logits that can change.
func (t *Trials) Try(pairs []graphs.Link, outputs []Output) []Output {
	return t.TryWithin(t.bound.Hops, pairs, outputs)
}

// TryWithin is Try, but an estimate: nodes more than radius edges downstream of the
// pairs keep their values. In a deep network, that spares an edit the whole graph.
func (t *Trials) TryWithin(radius int, pairs []graphs.Link, outputs []Output) []Output {
	t.links.Toggle(pairs)
	for _, v := range t.spread(pairs, radius) {
		if t.isTarget[v] {
			outputs = append(outputs, Output{int32(v), t.row(len(t.levels)-1, v)})
		}
	}
	t.links.Toggle(pairs)
	return outputs
}

// TryNear is Try for the targets that are under that many hops downstream of the pairs,
// which must be no more than the network has.
func (t *Trials) TryNear(hops int, pairs []graphs.Link, outputs []Output) []Output {
	t.links.Toggle(pairs)
	lastLevel := int32(hops) // at which such a target first changes
	if t.bound.SendsCounts {
		lastLevel--
	}
	for _, v := range t.spread(pairs, t.bound.Hops-1) {
		if t.distance[v].value > lastLevel {
			break
		}
		if t.isTarget[v] {
			outputs = append(outputs, Output{int32(v), t.row(len(t.levels)-1, v)})
		}
	}
	t.links.Toggle(pairs)
	return outputs
}

// TryFor is Try for one node, which need not be a target. It returns that node's row.
func (t *Trials) TryFor(v int, pairs []graphs.Link) int32 {
	t.links.Toggle(pairs)
	t.spread(pairs, t.bound.Hops-1) // the last level has only this row, which is never shared
	row := t.addRow(len(t.levels)-1, v)
	t.links.Toggle(pairs)
	return row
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
	return slices.DeleteFunc(slices.Clone(t.spread(pairs, t.bound.Hops)), func(v int) bool { return !t.isTarget[v] })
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

// Full reports whether enough is listed for a Run to be efficient. All the edits share up
// to one pass over the graph, so a deep network's runs are longer.
func (t *Trials) Full() bool {
	const cachedEdges, narrow = 1 << 17, 64
	limit := cachedEdges * max(t.bound.Hops-1, 1) / max(t.bound.Widest/narrow, 1)
	if t.device.Accelerated() {
		limit *= 16
	}
	return t.Edges() >= limit
}

// spread marks the nodes whose values the toggled pairs can change, each with
// the first level at which they can. It follows radius edges at most.
func (t *Trials) spread(pairs []graphs.Link, radius int) []int {
	t.editStamp++
	t.reached = t.reached[:0]
	level := 0
	reach := func(v int) {
		if t.distance[v].stamp != t.editStamp {
			t.distance[v], t.reached = mark{t.editStamp, int32(level)}, append(t.reached, v)
		}
	}
	for _, l := range pairs {
		if t.editsSource {
			reach(l.U)
		}
		reach(l.V)
	}
	if !t.bound.SendsCounts { // then the first hop changes the ends alone
		level = 1
	}
	for done := 0; level < len(t.levels)-1 && radius > 0; radius-- {
		frontier := t.reached[done:]
		done, level = len(t.reached), level+1
		for _, u := range frontier {
			for _, v := range t.links.Out(u) {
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
		l.self = append(l.self, int32(v))
		for i, c := range t.bound.Counts {
			l.counts[i] = append(l.counts[i], c.At(t.bound.Graph, t.links, v))
		}
		return row
	}
	l.self = append(l.self, t.row(level-1, v))
	l.edges.sources = append(l.edges.sources, l.self[row])
	for _, u := range neighbours {
		l.edges.sources = append(l.edges.sources, t.row(level-1, u))
	}
	if t.carriesData {
		l.edges.ids = append(l.edges.ids, flat.NoEdge)
		for _, e := range graphs.EdgesFrom(neighbours, v) {
			l.edges.ids = append(l.edges.ids, int32(t.bound.Graph.EdgeID(e)))
		}
	}
	l.edges.close(row)
	return row
}
