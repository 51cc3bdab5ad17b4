package datasets

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// npzGraph is an .npz file while it is read.
type npzGraph struct {
	*draft
	*archive
}

func (d *draft) readNPZ(data []byte) error {
	a, err := openArchive(data)
	if err != nil {
		return err
	}
	z := npzGraph{d, a}
	for _, read := range []func() error{z.readFeatures, z.readLabels, z.readIDs, z.readLinks, z.readSplit} {
		if err := read(); err != nil {
			return err
		}
	}
	z.noteArrays(d.Path)
	return nil
}

func (z npzGraph) noteArrays(path string) {
	z.note("%s gives the arrays %s", filepath.Base(path), listed(z.used))
	if unused := z.unused(); len(unused) > 0 {
		z.note("these arrays are ignored: %s", listed(unused))
	}
	if z.skipped != nil {
		z.note("these arrays hold pickled objects or records, and are skipped: %s", listed(z.skipped))
	}
}

// countNodes checks that the arrays agree on the number of nodes.
func (z npzGraph) countNodes(array string, nodes int) error {
	if nodes > maxNodes {
		return fmt.Errorf("the array %q is for %d nodes, over the limit of %d", array, nodes, maxNodes)
	}
	if z.Nodes = cmp.Or(z.Nodes, nodes); nodes != z.Nodes || nodes == 0 {
		return fmt.Errorf("the array %q is for %d nodes, but the graph has %d", array, nodes, z.Nodes)
	}
	return nil
}

func (z npzGraph) readFeatures() error {
	if z.FeatureFile != "" {
		return nil
	}
	m, err := z.takeMatrix([]string{"attr_", "attr_matrix."}, []string{"x", "features", "node_features", "node_feat", "feat", "attr_matrix"})
	if m == nil {
		return err
	}
	var rows sparseRows
	err = m.each(func(_, column int, value float64) { rows.add(column, float32(value)) }, rows.endRow)
	if err = cmp.Or(err, z.countNodes(m.name, m.rows)); err != nil {
		return err
	}
	if z.Features, err = rows.features(m.columns); err != nil {
		return err
	}
	names, err := z.take("attr_names", "feature_names")
	if names != nil {
		z.FeatureNames = names.texts()
	}
	return err
}

// takeNamed is take for the array that the user named, or else a usual one.
func (z npzGraph) takeNamed(name string, usual ...string) (*ndarray, error) {
	x, err := z.take(chosen(name, usual)...)
	if err == nil && x == nil && name != "" {
		err = fmt.Errorf("there is no array %q among %s", name, listed(z.names))
	}
	return x, err
}

func (z npzGraph) readIDs() error {
	x, err := z.takeNamed(z.IDColumn)
	if x == nil {
		return err
	}
	z.IDs = x.texts()
	return z.countNodes(x.name, len(z.IDs))
}

func (z npzGraph) readLinks() error {
	var weights weightRange
	add := func(u, v int, weight float64) {
		if weights.isLink(weight) {
			z.Links = append(z.Links, graphs.Link{U: u, V: v})
		}
	}
	m, err := z.takeMatrix([]string{"adj_", "adj_matrix.", ""}, []string{"adj", "adjacency", "adj_matrix"})
	switch {
	case err != nil:
	case m == nil:
		err = z.readEdges(add)
	case m.rows != m.columns:
		err = fmt.Errorf("the adjacency matrix %q is %d x %d, not square", m.name, m.rows, m.columns)
	default:
		err = cmp.Or(z.countNodes(m.name, m.rows), m.each(add, func() {}))
	}
	z.note("links have no direction")
	z.noteWeights(weights)
	return err
}

// readEdges reads pairs of nodes: in two rows as PyG has them, or in two columns.
func (z npzGraph) readEdges(add func(u, v int, weight float64)) error {
	x, err := z.takeNumbers("edge_index", "edges", "edge_list")
	if x == nil {
		return cmp.Or(err, fmt.Errorf("there is no edge_index, edges or adj_indptr among the arrays [%s]; skipped as pickled: [%s]", listed(z.names), listed(z.skipped)))
	}
	if rows, columns := x.size(); rows == 2 && (columns != 2 || table.Key(x.name) == "edgeindex") && len(x.shape) == 2 {
		x = x.transposed()
	} else if columns != 2 && rows != 0 {
		return x.errorf("must be 2 x edges, or edges x 2")
	}
	sources, err1 := x.indices(0)
	targets, err2 := x.indices(1)
	weights, err3 := z.takeNumbers("edge_weight", "edge_weights", "weights")
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	if weights != nil && weights.data.Len() != len(sources) {
		return weights.errorf("does not fit %d edges", len(sources))
	}
	needed := 0
	for i, u := range sources {
		weight := 1.0
		if weights != nil {
			if weight = weights.number(i); math.IsNaN(weight) || math.IsInf(weight, 0) {
				return weights.errorf("has %v at %d", weight, i)
			}
		}
		needed = max(needed, u+1, targets[i]+1)
		add(u, targets[i], weight)
	}
	if z.Nodes == 0 {
		if err := z.countFromEdges(needed, len(sources)); err != nil {
			return err
		}
	}
	if needed > z.Nodes {
		return x.errorf("names node %d, but the nodes are 0 to %d", needed-1, z.Nodes-1)
	}
	return nil
}

// countFromEdges serves a file that has no array with a row for each node.
func (z npzGraph) countFromEdges(needed, edges int) error {
	stated, err := z.takeNumbers("num_nodes")
	if err != nil {
		return err
	}
	nodes := float64(needed)
	if stated != nil && stated.data.Len() == 1 {
		nodes = stated.number(0)
	}
	if most := min(max(1<<20, 16*edges), maxNodes); !(nodes >= 1 && nodes <= float64(most)) {
		return fmt.Errorf("it claims %.0f nodes, but with %d edges and no features or labels it may have 1 to %d", nodes, edges, most)
	}
	z.Nodes = int(nodes)
	return nil
}
