package datasets

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// WriteFlips writes the rows source,target,action in g's own ids, one for each
// link. An id that a spreadsheet would run as a formula gets an apostrophe.
func WriteFlips(w io.Writer, g *graphs.Graph, flips graphs.Flips) error {
	rows := [][]string{{"source", "target", "action"}}
	for _, l := range flips.Insert {
		rows = append(rows, []string{table.Guard(g.ID(l.U)), table.Guard(g.ID(l.V)), "insert"})
	}
	for _, l := range flips.Delete {
		rows = append(rows, []string{table.Guard(g.ID(l.U)), table.Guard(g.ID(l.V)), "delete"})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// ReadFlips reads what WriteFlips wrote, also after a spreadsheet has saved it
// again. It also reads an .npz file with the edited graph's links, by node number.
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
		switch link := (graphs.Link{U: ends[0], V: ends[1]}).Ordered(); strings.ToLower(row.Fields[2]) {
		case "insert":
			flips.Insert = append(flips.Insert, link)
		case "delete":
			flips.Delete = append(flips.Delete, link)
		default:
			return fmt.Errorf("the action is %q, not insert or delete", row.Fields[2])
		}
		return nil
	})
	return flips, err
}
