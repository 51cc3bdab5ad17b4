package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// mostEmptyCells limits the room for attributes that a file names and leaves out.
const mostEmptyCells = 1 << 22

// element is a node or an edge of a GraphML or GML file.
type element struct {
	line     int
	names    []string // of its attributes, in the file's order
	values   map[string]string
	directed bool // for an edge
}

func newElement(line int) *element { return &element{line: line, values: map[string]string{}} }

func (e *element) set(name, value string) {
	if _, found := e.values[name]; !found {
		e.names = append(e.names, name)
	}
	e.values[name] = table.AsRead(value)
}

// document is a GraphML or GML file. A node has the attribute id, and an edge
// has source, target, and perhaps weight and others.
type document struct {
	nodes, edges []*element
}

// frame has a column for each attribute of the nodes, with id first.
func (doc document) frame() (*frame, error) {
	f, seen, cells := &frame{hasHeader: true, columns: []*column{{name: "id"}}}, map[string]bool{"id": true}, 0
	for _, node := range doc.nodes {
		for _, name := range node.names {
			if !seen[name] {
				seen[name], f.columns = true, append(f.columns, &column{name: name})
			}
		}
		f.lines, cells = append(f.lines, node.line), cells+len(node.names)
	}
	if len(f.columns)*len(f.lines) > 2*cells+mostEmptyCells {
		return nil, fmt.Errorf("there are %d attributes, and most nodes lack most of them", len(f.columns))
	}
	for _, node := range doc.nodes {
		for _, c := range f.columns {
			c.add(node.values[c.name])
		}
	}
	return f, nil
}

// readDocument reads the nodes' attributes as a node table's columns.
func (d *draft) readDocument(doc document, idColumn string, usualLabels []string) error {
	f, err := doc.frame()
	if err != nil {
		return err
	}
	n, err := d.newNodeTable(f, idColumn, d.FeatureFile == "")
	if err != nil {
		return err
	}
	if err := n.read(usualLabels); err != nil {
		return err
	}
	nodes := map[string]int{}
	for v, id := range f.columns[0].cells() {
		nodes[id] = v
	}
	if _, empty := nodes[""]; empty || len(nodes) < d.Nodes {
		return errors.New("each node needs an id of its own")
	}
	return d.readEdgeElements(doc, nodes)
}

// readEdgeElements lists an undirected edge in both directions, as PyG's from_networkx does.
func (d *draft) readEdgeElements(doc document, nodes map[string]int) error {
	var listed []*element // that each link came from
	names := map[string]bool{}
	for _, edge := range doc.edges {
		u, hasSource := nodes[edge.values["source"]]
		v, hasTarget := nodes[edge.values["target"]]
		edge.values["weight"] = cmp.Or(edge.values["weight"], "1")
		weight, isNumber := table.Parse(edge.values["weight"])
		if !hasSource || !hasTarget || !isNumber {
			return fmt.Errorf("line %d: the edge from %q to %q needs two of the file's nodes, and a finite weight if any",
				edge.line, edge.values["source"], edge.values["target"])
		}
		add := func(u, v int) {
			d.link(u, v)
			d.weigh(weight)
			listed = append(listed, edge)
		}
		if add(u, v); !edge.directed && u != v {
			add(v, u)
		}
		for _, name := range edge.names {
			names[name] = true
		}
	}
	delete(names, "source")
	delete(names, "target")
	columns := edgeColumns{kind: "edge key", names: slices.Sorted(maps.Keys(names))}
	if names["weight"] {
		columns.weight, columns.hasWeights = "weight", true
	} else {
		d.Weights = nil
	}
	columns.read = func(names []string) (*frame, error) {
		f := newFrame(names)
		for _, edge := range listed {
			f.addRow(edge.line, func(i int) string { return edge.values[names[i]] })
		}
		return f, nil
	}
	d.offer(columns)
	return nil
}
