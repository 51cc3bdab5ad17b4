package graphs

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Edit is all that an attacker can do to a graph. The zero value changes nothing.
type Edit struct {
	// Flips may link the injected nodes, whose numbers follow the graph's last.
	Flips
	// Features are set after any injection, so they may be an injected node's.
	Features []Change
	Injected *Injection
}

// Change sets one feature of one node.
type Change struct {
	Node, Feature int
	Value         float32
}

// Injection adds nodes. They have no label, and are in no part of the split.
type Injection struct {
	// Features has a row for each new node, as wide as the graph's.
	Features *Features
	// IDs names the new nodes. The default is their numbers, or in a graph with ids
	// of its own "injected 1", "injected 2" and so on.
	IDs []string
}

// Edited returns the graph after an edit. It costs O(links log degree) time if
// there are flips or new nodes, and O(stored features) for any changed ones.
func (g *Graph) Edited(e Edit) (_ *Graph, err error) {
	if e.Injected != nil {
		if g, err = g.inject(*e.Injected); err != nil {
			return nil, err
		}
	}
	if len(e.Features) > 0 {
		changed := *g
		if changed.data.Features, err = g.Features().changed(e.Features); err != nil {
			return nil, err
		}
		g = &changed
	}
	if e.Total() == 0 {
		return g, nil
	}
	return g.Apply(e.Flips)
}

func (g *Graph) inject(in Injection) (*Graph, error) {
	if in.Features == nil || in.Features.Width() != g.Features().Width() {
		return nil, invalid("injected nodes need the graph's %d features", g.Features().Width())
	}
	grown, added := *g, in.Features.Rows()
	d := &grown.data
	d.Nodes, d.Features = d.Nodes+added, d.Features.Append(in.Features)
	d.Labels = slices.Concat(d.Labels, slices.Repeat([]int{Unlabelled}, added))
	if d.IDs != nil || in.IDs != nil {
		d.IDs = nil
		for v := range g.NumNodes() {
			d.IDs = append(d.IDs, g.ID(v))
		}
		d.IDs = append(d.IDs, in.IDs...)
		for i := 1; in.IDs == nil && i <= added; i++ {
			d.IDs = append(d.IDs, "injected "+strconv.Itoa(i))
		}
	}
	if err := d.checkNodes(); err != nil {
		return nil, err
	}
	grown.connect()
	grown.cleaning = g.cleaning
	return &grown, nil
}

// changed returns the features with some of them set.
func (f *Features) changed(changes []Change) (*Features, error) {
	byPlace := func(a, b Change) int { return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Feature, b.Feature)) }
	changes = slices.SortedFunc(slices.Values(changes), byPlace)
	for i, c := range changes {
		switch {
		case min(c.Node, c.Feature) < 0 || c.Node >= f.Rows() || c.Feature >= f.width:
			return nil, invalid("there is no feature %d of node %d: %d nodes have %d", c.Feature, c.Node, f.Rows(), f.width)
		case i > 0 && byPlace(c, changes[i-1]) == 0:
			return nil, invalid("feature %d of node %d is changed twice", c.Feature, c.Node)
		case !(math.Abs(float64(c.Value)) <= math.MaxFloat32):
			return nil, invalid("feature %d of node %d cannot be %v", c.Feature, c.Node, c.Value)
		}
	}
	result := &Features{width: f.width, offsets: make([]int, 1, len(f.offsets))}
	add := func(feature int32, value float32) {
		result.columns, result.values = append(result.columns, feature), append(result.values, value)
	}
	for v := range f.Rows() {
		columns, values := f.Row(v)
		if len(changes) > 0 && changes[0].Node == v {
			row := map[int32]float32{}
			for i, feature := range columns {
				row[feature] += values[i]
			}
			for ; len(changes) > 0 && changes[0].Node == v; changes = changes[1:] {
				row[int32(changes[0].Feature)] = changes[0].Value
			}
			for _, feature := range slices.Sorted(maps.Keys(row)) {
				if row[feature] != 0 {
					add(feature, row[feature])
				}
			}
		} else {
			result.columns, result.values = append(result.columns, columns...), append(result.values, values...)
		}
		result.offsets = append(result.offsets, len(result.values))
	}
	return result, nil
}
