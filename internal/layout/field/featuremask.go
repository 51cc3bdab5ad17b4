package field

import (
	"fmt"
	"iter"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

// FeatureMask says what one weight of a feature mask scales.
type FeatureMask string

// The kinds of feature mask, with PyG's node_mask_type for each.
const (
	NoFeatures FeatureMask = ""
	PerNode    FeatureMask = "node"    // all of a node's features: "object"
	PerFeature FeatureMask = "feature" // one feature in all nodes: "common_attributes"
	PerEntry   FeatureMask = "entry"   // one feature of one node: "attributes"
)

// All stands in a Cell for every node or every feature.
const All = -1

// Cell is the part of the feature matrix that one weight scales.
type Cell struct{ Node, Feature int }

type featureSlot struct {
	slot int
	cell Cell
}

// input returns the features at level 0, and gives out the feature mask's
// slots. A feature of 0 gets none, since no mask could change it.
func (f *Fields) input(inputs flat.Level, kind FeatureMask) engine.Input {
	p, x := f.pass, f.bound.Features
	nodes := p.Padded(inputs.Nodes)
	mask := p.Mask(engine.FeatureMask)
	f.features = make([][]featureSlot, len(f.middle.Ends))
	switch kind {
	case NoFeatures:
		return f.bound.FrozenInput(p, nodes)
	case PerNode:
		f.FeatureSlots = len(nodes)
		for i := range f.features {
			for row, to := inputs.Group(i); row < to; row++ {
				f.features[i] = append(f.features[i], featureSlot{row, Cell{nodes[row], All}})
			}
		}
		return f.bound.FrozenInput(p, nodes).Scaled(mask)
	case PerFeature, PerEntry:
		e := engine.ListEntries(x.Select(nodes))
		slots := f.assignSlots(inputs, e, kind)
		bySlot := ops.NewIndex(p.Trace, ops.Pad(slots, ops.Padded(p.Trace.Device, len(slots)), ops.None), f.FeatureSlots)
		return p.SparseInput(e, len(nodes), x.Width(), mask.Then(bySlot.Gather))
	}
	panic(fmt.Errorf("gnn: unknown feature mask %q: use %s, %s or %s", kind, PerNode, PerFeature, PerEntry))
}

// assignSlots returns the slot of each entry.
func (f *Fields) assignSlots(inputs flat.Level, e engine.Entries, kind FeatureMask) []int32 {
	ofRow := make([][]int32, len(inputs.Nodes))
	for entry, row := range e.Row {
		ofRow[row] = append(ofRow[row], int32(entry))
	}
	slots, used := make([]int32, len(e.Row)), 0
	for i := range f.features {
		ofFeature := map[int]int{}
		for row, to := inputs.Group(i); row < to; row++ {
			for _, entry := range ofRow[row] {
				feature := int(e.Column[entry])
				slot, known := ofFeature[feature]
				switch {
				case kind == PerEntry:
					slot, used = int(entry), used+1
					f.features[i] = append(f.features[i], featureSlot{slot, Cell{inputs.Nodes[row], feature}})
				case !known:
					slot, ofFeature[feature], used = used, used, used+1
					f.features[i] = append(f.features[i], featureSlot{slot, Cell{All, feature}})
				}
				slots[entry] = int32(slot)
			}
		}
	}
	f.FeatureSlots = ops.Padded(f.pass.Trace.Device, used)
	return slots
}

// Cells is Edges for the feature mask.
func (f *Fields) Cells(i int) iter.Seq2[int, Cell] {
	return func(yield func(int, Cell) bool) {
		for _, s := range f.features[i] {
			if !yield(s.slot, s.cell) {
				return
			}
		}
	}
}
