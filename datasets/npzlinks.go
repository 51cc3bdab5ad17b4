package datasets

import (
	"cmp"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The usual names of the arrays with the edges' data.
var (
	weightArrays    = []string{"edge_weight", "edge_weights", "weights"}
	attributeArrays = []string{"edge_attr", "edge_feat", "edge_features"}
)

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
		z.readAdjacency(m)
	}
}

// readAdjacency reads rows as sources, as PyG's from_scipy_sparse_matrix and
// NetworkX do. A stored 0 is no link under any reading, like one that is not stored.
func (z npzGraph) readAdjacency(m *matrix) {
	z.note("links lead from the row to the column")
	z.Links, z.Weights = make([]graphs.Link, 0, len(m.entries)), make([]float32, 0, len(m.entries))
	for _, e := range m.entries {
		if e.value == 0 {
			z.ZeroWeights++
			continue
		}
		z.link(int(e.row), int(e.column))
		z.weigh(float64(e.value))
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
	z.readWeights(edges)
	if z.Nodes == 0 {
		if stated := z.takeNumbers("num_nodes"); stated != nil && stated.length == 1 {
			z.Nodes = z.whole(stated, 0, 0, mostNodes(edges)+1)
		}
	}
	limit := cmp.Or(z.Nodes, mostNodes(edges))
	z.Links = make([]graphs.Link, 0, edges)
	for i := 0; i < edges && z.err == nil; i++ {
		u, v := z.whole(x, i, 0, limit), z.whole(x, i, 1, limit)
		z.Nodes = max(z.Nodes, u+1, v+1)
		z.link(u, v)
	}
	if z.Nodes == 0 {
		z.fail("there are no nodes")
	}
}

func (z npzGraph) readWeights(edges int) {
	x := z.takeNumbers(weightArrays...)
	switch {
	case x == nil:
		z.countAttributeAsWeight(edges)
	case x.length != edges:
		z.failAt(x, "does not fit %d edges", edges)
	default:
		x.shape = []int{edges} // whether it was a row or a column
		z.Weights = z.edgeNumbers(x, 0)
	}
}

// edgeNumbers returns one column of an array that has a row for each edge.
func (a *archive) edgeNumbers(x *ndarray, column int) []float32 {
	edges, _ := x.size()
	numbers := make([]float32, edges)
	for i := range numbers {
		value := x.at(i, column)
		if numbers[i] = narrowed(value); !(math.Abs(value) <= math.MaxFloat32) {
			a.failAt(x, "has %v at %d", value, i)
		}
	}
	return numbers
}

// edgeMatrix returns the columns of the first of the named arrays.
func (a *archive) edgeMatrix(edges int, names ...string) (columns [][]float32) {
	x := a.takeNumbers(names...)
	if x == nil {
		a.fail("there is no array %q of numbers for the edges' attributes", names[0])
		return nil
	}
	rows, width := x.size()
	if rows != edges || width == 0 || width > maxAttributes {
		a.failAt(x, "must have a row of 1 to %d numbers for each of the %d edges", maxAttributes, edges)
	}
	for column := 0; column < width && a.err == nil; column++ {
		columns = append(columns, a.edgeNumbers(x, column))
	}
	return columns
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
		z.used = z.used[:len(z.used)-1] // so that it is still on offer
	}
}

// offerArrays offers those that have no other job.
func (z npzGraph) offerArrays() {
	offered := edgeColumns{kind: "array", names: z.unused(), hasWeights: z.Weights != nil}
	if i := table.Find(z.used, weightArrays...); i >= 0 {
		offered.names, offered.weight = append(offered.names, z.used[i]), z.used[i]
		z.used = slices.Delete(z.used, i, i+1)
	}
	if i := table.Find(offered.names, attributeArrays...); i >= 0 {
		offered.matrix = offered.names[i]
	}
	if z.Weights == nil {
		offered.weight = offered.matrix
	}
	again := edgeArrays{z.snapshot, len(z.Links)}
	offered.read = again.frame
	offered.readMatrix = func() ([][]float32, error) { return again.matrix(offered.matrix) }
	z.offer(offered)
}

// edgeArrays reads the arrays of a graph's file that have a row for each of its edges.
type edgeArrays struct {
	*Snapshot
	edges int
}

func (e edgeArrays) open() *archive {
	data, err := e.content(e.file.Path)
	if err != nil {
		return &archive{err: err}
	}
	return openArchive(data)
}

func (e edgeArrays) frame(names []string) (*frame, error) {
	a, f := e.open(), newFrame(names)
	for _, c := range f.columns {
		x := a.take(c.name)
		if x == nil || x.length != e.edges {
			a.fail("the array %q must have one value for each of the %d edges", c.name, e.edges)
			return nil, a.err
		}
		for _, text := range x.texts() {
			c.add(text)
		}
	}
	return f, nil
}

func (e edgeArrays) matrix(name string) ([][]float32, error) {
	a := e.open()
	columns := a.edgeMatrix(e.edges, name)
	return columns, a.err
}
