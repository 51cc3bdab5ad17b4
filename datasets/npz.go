package datasets

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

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

func (d *draft) readSplitFile(data []byte) error {
	a, err := openArchive(data)
	if err != nil {
		return err
	}
	z := npzGraph{d, a}
	if err := z.readSplit(); err != nil {
		return err
	}
	if a.used == nil {
		return fmt.Errorf("there is no train_mask, val_mask or test_mask among the arrays %s", listed(a.names))
	}
	z.noteArrays(d.SplitFile)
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

func (z npzGraph) readLabels() error {
	x, err := z.takeNamed(z.LabelColumn, "y", "labels", "label", "node_labels")
	if x == nil {
		return err
	}
	rows, columns := x.size()
	if len(x.shape) > 2 || columns == 0 || columns > 1 && x.number == nil {
		return x.errorf("must have a label or a one-hot row for each node")
	}
	if err := z.countNodes(x.name, rows); err != nil {
		return err
	}
	if columns == 1 && (x.number == nil || arePlusAndMinusOne(x)) {
		var l labelling
		for v, name := range x.texts() {
			l.add(name, v+1)
		}
		if err := z.setClasses(l); err != nil {
			return x.errorf("has a label on each line: %v", err)
		}
		return nil
	}
	z.Labels = make([]int, rows)
	for v := range rows {
		if z.Labels[v], err = classAt(x, v); err != nil {
			return err
		}
	}
	return z.nameClasses(x)
}

func arePlusAndMinusOne(x *ndarray) bool {
	var plus, minus int
	for i := range x.data.Len() {
		switch x.number(i) {
		case 1:
			plus++
		case -1:
			minus++
		}
	}
	return minus > 0 && plus+minus == x.data.Len()
}

// classAt reads a class's number or a one-hot row, as PyG numbers classes.
func classAt(x *ndarray, v int) (class int, _ error) {
	_, columns := x.size()
	if columns == 1 {
		switch value := x.at(v, 0); {
		case math.IsNaN(value):
			return graphs.Unlabelled, nil
		case value != math.Trunc(value) || value >= maxClasses:
			return 0, x.errorf("gives node %d the label %v, which is not a whole number below %d", v, value, maxClasses)
		default:
			return int(max(value, graphs.Unlabelled)), nil
		}
	}
	class = graphs.Unlabelled
	for column := range columns {
		switch value := x.at(v, column); {
		case value == 1 && class == graphs.Unlabelled && column < maxClasses:
			class = column
		case value != 0:
			return 0, x.errorf("is not one-hot for node %d: a node has one class at most", v)
		}
	}
	return class, nil
}

func (z npzGraph) nameClasses(labels *ndarray) error {
	names, err := z.take("class_names")
	if err != nil {
		return err
	}
	classes := slices.Max(z.Labels) + 1
	if names == nil {
		for class := range classes {
			z.Classes = append(z.Classes, strconv.Itoa(class))
		}
	} else if z.Classes = names.texts(); len(z.Classes) < classes || len(z.Classes) > maxClasses {
		return names.errorf("does not name the %d classes of %q", classes, labels.name)
	}
	z.noteClasses("a negative number, NaN or a row of zeros")
	return nil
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

func (z npzGraph) readSplit() (err error) {
	var parts [3][]int
	for part := range parts {
		if parts[part], err = z.readPart(part); err != nil {
			return err
		}
	}
	return z.setSplit(parts)
}

// readPart reads one part of the split, from a mask or from a list of nodes.
func (z npzGraph) readPart(part int) ([]int, error) {
	mask, err := z.takeNumbers(maskNames(part)...)
	if err != nil {
		return nil, err
	}
	if mask != nil {
		return z.marked(mask)
	}
	var names []string
	for _, name := range splitParts[part] {
		names = append(names, "idx_"+name, name+"_idx", name+"_index", name+"_indices")
	}
	list, err := z.takeNumbers(names...)
	if list == nil {
		return nil, err
	}
	if len(list.shape) != 1 {
		return nil, list.errorf("must be a list of nodes")
	}
	return list.indices(0)
}

// marked returns the nodes of a mask, or of the first of several.
func (z npzGraph) marked(mask *ndarray) (nodes []int, _ error) {
	if rows, _ := mask.size(); rows != z.Nodes && len(mask.shape) == 2 {
		mask = mask.transposed()
	}
	rows, columns := mask.size()
	if rows != z.Nodes || columns == 0 {
		return nil, mask.errorf("does not fit %d nodes", z.Nodes)
	}
	if columns > 1 {
		z.note("%q has %d splits, and the first is used", mask.name, columns)
	}
	for v := range rows {
		switch value := mask.at(v, 0); value {
		case 1:
			nodes = append(nodes, v)
		case 0:
		default:
			return nil, mask.errorf("has %v for node %d, not 0 or 1", value, v)
		}
	}
	return nodes, nil
}
