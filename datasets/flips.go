package datasets

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// WriteFlips writes the rows source,target,action in g's own ids, one for each
// link. If g has weights or attributes, further columns give those of each inserted
// link. An id that a spreadsheet would run as a formula gets an apostrophe.
func WriteFlips(w io.Writer, g *graphs.Graph, flips graphs.Flips) error {
	columns, values := insertedData(g)
	inserted, deleted := []string{"insert"}, append([]string{"delete"}, make([]string, len(values))...)
	for _, x := range values {
		inserted = append(inserted, strconv.FormatFloat(float64(x), 'g', -1, 32))
	}
	rows := [][]string{append([]string{"source", "target", "action"}, columns...)}
	add := func(links []graphs.Link, rest []string) {
		for _, l := range links {
			rows = append(rows, append([]string{table.Guard(g.ID(l.U)), table.Guard(g.ID(l.V))}, rest...))
		}
	}
	add(flips.Insert, inserted)
	add(flips.Delete, deleted)
	return csv.NewWriter(w).WriteAll(rows)
}

// insertedData returns what a link that is inserted into g carries, and the columns for it.
func insertedData(g *graphs.Graph) (columns []string, values []float32) {
	if g.Reading().Weighted {
		columns, values = []string{"weight"}, []float32{g.Weight(graphs.Absent)}
	}
	for a := range g.NumAttributes() {
		name := strconv.Itoa(a)
		if g.AttributeNames() != nil {
			name = g.AttributeNames()[a]
		}
		columns = append(columns, "attribute:"+name)
	}
	return columns, g.AppendAttributes(values, graphs.Absent)
}

// ReadFlips reads what WriteFlips wrote, also after a spreadsheet has saved it
// again. For a cleaned graph it also reads an .npz file, as ReadEdited does.
func ReadFlips(r io.Reader, g *graphs.Graph) (graphs.Flips, error) {
	data, err := table.ReadAll(r)
	if err != nil {
		return graphs.Flips{}, err
	}
	if isArchive(data) {
		return flipsToArchive(data, g)
	}
	return flipsInTable(bytes.NewReader(data), g)
}

// ReadEdited returns g after the flips in a file, or with the edges of an .npz file
// in place of its own. Those go by node number, and are read as g's were.
func ReadEdited(r io.Reader, g *graphs.Graph) (*graphs.Graph, error) {
	data, err := table.ReadAll(r)
	if err != nil {
		return nil, err
	}
	if isArchive(data) && !g.Reading().Cleans() {
		return withEdgesOf(data, g)
	}
	flips, err := ReadFlips(bytes.NewReader(data), g)
	if err != nil {
		return nil, err
	}
	return g.Apply(flips)
}

func flipsInTable(r io.Reader, g *graphs.Graph) (flips graphs.Flips, _ error) {
	byID := map[string]int{}
	for v := range g.NumNodes() {
		id := table.AsRead(table.Guard(g.ID(v)))
		if u, taken := byID[id]; taken {
			return flips, fmt.Errorf("a table cannot tell the ids %+q and %+q apart", g.ID(u), g.ID(v))
		}
		byID[id] = v
	}
	for v := range g.NumNodes() { // a spreadsheet may have dropped the apostrophe
		if _, taken := byID[table.AsRead(g.ID(v))]; !taken {
			byID[table.AsRead(g.ID(v))] = v
		}
	}
	columns, values := insertedData(g)
	err := table.Read(r, []string{"source", "target", "action"}, func(row table.Row) error {
		var ends [2]int
		for i, id := range row.Fields[:2] {
			var found bool
			if ends[i], found = byID[id]; !found {
				ends[i], found = byID[table.Whole(id)]
			}
			if !found {
				return g.NoNode(id)
			}
		}
		switch link := g.Link(ends[0], ends[1]); strings.ToLower(row.Fields[2]) {
		case "insert":
			flips.Insert = append(flips.Insert, link)
			return checkInserted(row, columns, values)
		case "delete":
			flips.Delete = append(flips.Delete, link)
		default:
			return fmt.Errorf("the action is %q, not insert or delete", row.Fields[2])
		}
		return nil
	})
	return flips, err
}

// checkInserted refuses a row that gives an inserted link other data than it will get.
func checkInserted(row table.Row, columns []string, values []float32) error {
	const rounding = 1e-4 // as a spreadsheet may save a number
	for i, column := range columns {
		stated, want := row.Optional(column), float64(values[i])
		if x, ok := table.Parse(stated); stated != "" && (!ok || math.Abs(x-want) > rounding*math.Abs(want)) {
			return fmt.Errorf("in this graph an inserted link's %s is %v, not %q: "+
				"empty the column, or give the edited graph as an .npz file", column, values[i], stated)
		}
	}
	return nil
}
