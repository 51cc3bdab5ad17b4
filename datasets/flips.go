package datasets

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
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

// ReadFlips reads what WriteFlips wrote, also after a spreadsheet has saved it again.
func ReadFlips(r io.Reader, g *graphs.Graph) (flips graphs.Flips, _ error) {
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
	err := table.Read(r, []string{"source", "target", "action"}, func(row []string) error {
		if i := slices.IndexFunc(row[:2], func(id string) bool { _, found := byID[id]; return !found }); i >= 0 {
			return fmt.Errorf("%s has no node %q", g.Name(), row[i])
		}
		switch link := (graphs.Link{U: byID[row[0]], V: byID[row[1]]}).Ordered(); strings.ToLower(row[2]) {
		case "insert":
			flips.Insert = append(flips.Insert, link)
		case "delete":
			flips.Delete = append(flips.Delete, link)
		default:
			return fmt.Errorf("the action is %q, not insert or delete", row[2])
		}
		return nil
	})
	return flips, err
}
