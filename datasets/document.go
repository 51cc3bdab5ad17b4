package datasets

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// mostEmptyCells limits the room for attributes that a file names and leaves out.
const mostEmptyCells = 1 << 22

// element is a node or an edge of a GraphML or GML file.
type element struct {
	line   int
	names  []string // of its attributes, in the file's order
	values map[string]string
}

func newElement(line int) *element { return &element{line: line, values: map[string]string{}} }

func (e *element) set(name, value string) {
	if _, found := e.values[name]; !found {
		e.names = append(e.names, name)
	}
	e.values[name] = table.AsRead(value)
}

// document is a GraphML or GML file. A node has the attribute id, and an edge
// has source, target, and perhaps weight.
type document struct {
	nodes, edges []*element
	directed     bool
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
	for _, edge := range doc.edges {
		u, hasSource := nodes[edge.values["source"]]
		v, hasTarget := nodes[edge.values["target"]]
		weight, isNumber := table.Parse(cmp.Or(edge.values["weight"], "1"))
		if !hasSource || !hasTarget || !isNumber {
			return fmt.Errorf("line %d: the edge from %q to %q needs two of the file's nodes, and a finite weight if any",
				edge.line, edge.values["source"], edge.values["target"])
		}
		d.link(u, v, weight)
		if !doc.directed && u != v && weight != 0 {
			d.link(v, u, 1)
		}
	}
	if doc.directed {
		d.note("the graph is directed, but links have no direction")
	}
	return nil
}
