package flat

import (
	"sync"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// rowTable gives nodes rows, in the order in which they are asked for.
type rowTable struct {
	nodes    []int
	first    int     // earlier rows are another group's, and are not shared
	rowAfter []int32 // 1 + each node's latest row
}

// rowTables keeps a chunk from costing as much as the graph has nodes.
var rowTables = sync.Pool{New: func() any { return new(rowTable) }}

func newRowTable(g *graphs.Graph) *rowTable {
	t := rowTables.Get().(*rowTable)
	if len(t.rowAfter) < g.NumNodes() {
		t.rowAfter = make([]int32, g.NumNodes())
	}
	return t
}

func (t *rowTable) of(v int) int {
	if int(t.rowAfter[v]) <= t.first {
		t.nodes = append(t.nodes, v)
		t.rowAfter[v] = int32(len(t.nodes))
	}
	return int(t.rowAfter[v]) - 1
}

// release returns each row's node, and ends the table's use.
func (t *rowTable) release() (nodes []int) {
	for _, v := range t.nodes {
		t.rowAfter[v] = 0
	}
	nodes, t.nodes, t.first = t.nodes, nil, 0
	rowTables.Put(t)
	return nodes
}

// Distinct returns the distinct nodes, and the place among them of each given one.
func Distinct(g *graphs.Graph, nodes []int) (distinct []int, places []int32) {
	rows := newRowTable(g)
	places = make([]int32, len(nodes))
	for i, v := range nodes {
		places[i] = int32(rows.of(v))
	}
	return rows.release(), places
}
