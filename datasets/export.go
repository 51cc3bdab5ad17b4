package datasets

import (
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// readExport reads the rest of a graph that the Python package exported. A model
// runs without labels, so those that are no classes are left out, and are no error.
func (z npzGraph) readExport() {
	if of, output := z.takeNumbers("output_of"), z.takeNumbers("output"); of != nil && of.length == 1 && output != nil {
		rows, columns := output.size()
		z.OutputOf, z.Output = uint32(z.whole(of, 0, 0, math.MaxUint32+1)), make([]float32, output.length)
		for i := range rows * columns {
			z.Output[i] = float32(output.at(i/columns, i%columns))
		}
	}
	z.take("num_nodes")
	if z.err != nil {
		return
	}
	notes := len(z.Notes)
	if z.readLabels(); z.err != nil && z.LabelColumn == "" {
		z.Notes, z.Labels, z.Classes = z.Notes[:notes], nil, nil
		z.note("the labels are left out: %v", z.err)
		z.err = nil
	}
	// PyG's masks may overlap, and may have nodes without a label.
	parts, _ := z.takeSplit(z.Nodes)
	isUnlabelled := func(v int) bool { return z.Labels == nil || z.Labels[v] == graphs.Unlabelled }
	for i := range parts {
		parts[i] = slices.DeleteFunc(parts[i], isUnlabelled)
	}
	z.Split = graphs.Split{Train: parts[train], Val: parts[val], Test: parts[test]}
}
