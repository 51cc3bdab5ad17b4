package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

type readingFlags struct {
	Directed       bool     `help:"Pass messages only from source to target. By default every link is mirrored."`
	Weighted       bool     `help:"Give the edges their weights. By default they are ignored."`
	WeightColumn   string   `placeholder:"NAME" help:"The column or array of weights; implies --weighted. The default is weight, or edge_weight."`
	EdgeAttributes []string `placeholder:"NAME" help:"The columns or arrays that are the edges' attributes, such as edge_attr. The default is none."`
	Uncleaned      bool     `help:"Keep repeated edges and self-loops, as each of the flags above does too."`
}

// accept refuses a flag that contradicts how a model reads the graph, and then says
// how that is. asked is the graph under the flags, and used is the model's.
func (f readingFlags) accept(a *app, asked, used *graphs.Graph) error {
	r, columns := used.Reading(), used.Columns()
	for _, c := range []struct {
		flag        string
		contradicts bool
	}{
		{"directed", f.Directed && !r.Directed},
		{"weighted", f.Weighted && !r.Weighted},
		{"uncleaned", f.Uncleaned && r.Cleans()},
		{"weight-column", f.WeightColumn != "" && (!r.Weighted || table.Key(columns.Weight) != table.Key(f.WeightColumn))},
		{"edge-attributes", f.EdgeAttributes != nil && (!r.Attributed || !sameColumns(asked, used))},
	} {
		if c.contradicts {
			return fmt.Errorf("--%s contradicts the weight file, whose model reads its graph as %s%s: leave the flag out",
				c.flag, r, inColumns(columns))
		}
	}
	a.sayHowRead(used)
	return nil
}

// sameColumns reports whether two graphs' attributes are from the same columns, in any order.
func sameColumns(a, b *graphs.Graph) bool {
	columnsOf := func(g *graphs.Graph) (columns []string) {
		for _, name := range g.AttributeNames() {
			column, _, _ := strings.Cut(name, "=") // kind=friend is a word of the column kind
			columns = append(columns, table.Key(column))
		}
		slices.Sort(columns)
		return slices.Compact(columns)
	}
	return slices.Equal(columnsOf(a), columnsOf(b))
}

func inColumns(c graphs.Columns) (text string) {
	if c.Weight != "" {
		text += fmt.Sprintf(", with the weights in %q", c.Weight)
	}
	if c.Attributes != nil {
		text += fmt.Sprintf(", with the attributes %q", c.Attributes)
	}
	return text
}

// sayHowRead writes the notes of a graph of the user's own to standard error.
func (a *app) sayHowRead(g *graphs.Graph, more ...string) {
	if notes := g.Notes(); notes != nil {
		fmt.Fprintln(a.stderr, strings.Join(slices.Concat(notes, []string{g.Cleaning().String()}, more), "\n"))
	}
}

// advice names the flags that would keep what g's reading left out.
func advice(g *graphs.Graph) []string {
	lines := datasets.Advice(g)
	for i, line := range lines {
		lines[i] = withFlags(line)
	}
	return lines
}
