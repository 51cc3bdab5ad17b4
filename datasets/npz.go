package datasets

import (
	"cmp"
	"math"
	"path/filepath"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// npzGraph is an .npz file while it is read. Its methods leave any error in the archive.
type npzGraph struct {
	*draft
	*archive
}

func (d *draft) readNPZ(data []byte) error {
	z := npzGraph{d, openArchive(data)}
	for _, read := range []func(){z.readFeatures, z.readLabels, z.readIDs, z.readLinks, z.readSplit} {
		if read(); z.err != nil {
			return z.err
		}
	}
	z.note("links have no direction")
	z.noteArrays(d.Path)
	return nil
}

func (z npzGraph) noteArrays(path string) {
	z.noteNames(filepath.Base(path)+" gives the arrays", z.used)
	z.noteNames("these arrays are ignored:", z.unused())
	z.noteNames("these arrays hold pickled objects or records, and are skipped:", z.skipped)
}

// mostNodes limits the nodes of a file that only states their number.
func mostNodes(entries int) int { return min(max(1<<20, 16*entries), maxNodes) }

// hasNodes checks that an array agrees with the others on the number of nodes.
func (z npzGraph) hasNodes(array string, nodes int) bool {
	if nodes > maxNodes {
		z.fail("the array %q is for %d nodes, over the limit of %d", array, nodes, maxNodes)
	}
	if z.Nodes = cmp.Or(z.Nodes, nodes); nodes != z.Nodes || nodes == 0 {
		z.fail("the array %q is for %d nodes, but the graph has %d", array, nodes, z.Nodes)
	}
	return z.err == nil
}

func (z npzGraph) readFeatures() {
	if z.FeatureFile != "" {
		return
	}
	m := z.takeSparse("attr_", "attr_matrix.")
	if m == nil {
		m = z.dense(z.takeNumbers("x", "features", "node_features", "node_feat", "feat", "attr_matrix"))
	}
	if m == nil || !z.hasNodes(m.name, m.rows) {
		return
	}
	z.err = z.setFeatures(m.entries, m.columns)
	if names := z.take("attr_names", "feature_names"); names != nil {
		z.FeatureNames = names.texts()
	}
}

// takeNamed is take for the array that the user named, or else a usual one.
func (z npzGraph) takeNamed(name string, usual ...string) *ndarray {
	x := z.take(chosen(name, usual)...)
	if x == nil && name != "" {
		z.fail("there is no array %q of numbers or text among %s", name, listed(z.names))
	}
	return x
}

func (z npzGraph) readIDs() {
	if x := z.takeNamed(z.IDColumn); x != nil && z.hasNodes(x.name, x.length) {
		z.IDs = x.texts()
	}
}

func (z npzGraph) readLinks() {
	m := z.takeSparse("adj_", "adj_matrix.", "")
	if m == nil {
		m = z.dense(z.takeNumbers("adj", "adjacency", "adj_matrix"))
	}
	switch {
	case m == nil:
		z.readEdges()
	case m.rows != m.columns:
		z.fail("the adjacency matrix %q is %d x %d, not square", m.name, m.rows, m.columns)
	case z.hasNodes(m.name, m.rows):
		for _, e := range m.entries {
			z.link(int(e.row), int(e.column), float64(e.value))
		}
	}
}

// readEdges reads pairs of nodes: in two rows as PyG has them, or in two columns.
func (z npzGraph) readEdges() {
	x := z.takeNumbers("edge_index", "edges", "edge_list")
	if x == nil {
		z.fail("there is no edge_index, edges or adj_indptr of plain numbers among the arrays [%s]", listed(z.names))
		return
	}
	if rows, columns := x.size(); rows == 2 && (columns != 2 || table.Key(x.name) == "edgeindex") {
		x = x.transposed()
	}
	edges, columns := x.size()
	if columns != 2 && edges != 0 {
		z.failAt(x, "must be 2 x edges, or edges x 2")
	}
	weights := z.takeNumbers("edge_weight", "edge_weights", "weights")
	if weights != nil && weights.length != edges {
		z.failAt(weights, "does not fit %d edges", edges)
	}
	if weights == nil {
		z.countAttributeAsWeight(edges)
	}
	if z.Nodes == 0 {
		if stated := z.takeNumbers("num_nodes"); stated != nil && stated.length == 1 {
			z.Nodes = z.whole(stated, 0, 0, mostNodes(edges)+1)
		}
	}
	limit := cmp.Or(z.Nodes, mostNodes(edges))
	for i := 0; i < edges && z.err == nil; i++ {
		u, v, weight := z.whole(x, i, 0, limit), z.whole(x, i, 1, limit), 1.0
		if weights != nil {
			if weight = weights.number(i); math.IsNaN(weight) || math.IsInf(weight, 0) {
				z.failAt(weights, "has %v at %d", weight, i)
			}
		}
		z.Nodes = max(z.Nodes, u+1, v+1)
		z.link(u, v, weight)
	}
	if z.Nodes == 0 {
		z.fail("there are no nodes")
	}
}

// countAttributeAsWeight notes an edge_attr of one column, which is where many PyG
// data sets keep their weights. It may be something else, so a 0 there drops no link.
func (z npzGraph) countAttributeAsWeight(edges int) {
	x := z.take("edge_attr")
	for i := 0; x != nil && x.number != nil && x.length == edges && i < edges; i++ {
		if x.number(i) != 1 {
			z.IgnoredWeights++
		}
	}
	if x != nil {
		z.used = z.used[:len(z.used)-1] // so that the notes list it as ignored
	}
}

func (z npzGraph) readSplit() {
	parts, _ := z.takeSplit(z.Nodes)
	z.err = cmp.Or(z.err, z.setSplit(parts))
}
