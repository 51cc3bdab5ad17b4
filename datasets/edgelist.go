package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// endNames are the usual names of an edge list's two columns.
var endNames = [][2]string{
	{"source", "target"}, {"source", "destination"}, {"src", "dst"}, {"src", "dest"}, {"from", "to"},
	{"source_id", "target_id"}, {"from_id", "to_id"}, {"from_node_id", "to_node_id"}, {"start_id", "end_id"},
	{"node1", "node2"}, {"id1", "id2"}, {"citing", "cited"},
}

// edgeList is an edge list while it is read.
type edgeList struct {
	*draft
	table  *table.Table
	ends   [2]int // columns
	weight int    // a column, or -1
	// byPlace is set if nothing names the columns, so that the first two are taken as the ends.
	byPlace    bool
	firstLines []int       // without a node table, the line that each node came on
	dropped    []int       // the lines with an id that the node table lacks
	marks      table.Marks // of the weights
}

func (d *draft) readEdgeList(text string) (err error) {
	if strings.HasPrefix(text, "%%MatrixMarket") {
		return unsupported("Matrix Market")
	}
	e := &edgeList{draft: d}
	if e.table, err = table.Open(text, e.isHeader); err != nil {
		return err
	}
	if err := e.chooseColumns(); err != nil {
		return err
	}
	d.Links = make([]graphs.Link, 0, min(strings.Count(text, "\n")+1, len(text)/8))
	if e.weight >= 0 {
		d.Weights = make([]float32, 0, cap(d.Links))
	}
	err = e.table.Each(e.addRow)
	if err := cmp.Or(e.checkPlaces(), err, e.findNodes()); err != nil { // a doubt explains the errors that it leads to
		return err
	}
	d.noteLayout(d.Path, e.table)
	e.offerColumns()
	d.note("links lead from the column %q to %q", d.EndNames[0], d.EndNames[1])
	if e.dropped != nil {
		d.note("links that name an id outside the node table are dropped: %d", len(e.dropped))
	}
	return nil
}

func (e *edgeList) namedEnds(header []string) (ends [2]int, found bool) {
	pairs := endNames
	if e.SourceColumn != "" {
		pairs = [][2]string{{e.SourceColumn, e.TargetColumn}}
	}
	for _, pair := range pairs {
		ends = [2]int{table.Find(header, pair[0]), table.Find(header, pair[1])}
		if min(ends[0], ends[1]) >= 0 && ends[0] != ends[1] {
			return ends, true
		}
	}
	return ends, false
}

func (e *edgeList) isNode(id string) bool {
	_, found := e.index.match(id)
	return found
}

// isHeader refuses a link between nodes that happen to be called from and to.
func (e *edgeList) isHeader(names []string) bool {
	ends, found := e.namedEnds(names)
	return found && (!e.isNode(names[ends[0]]) || !e.isNode(names[ends[1]]) || e.SourceColumn != "")
}

// hasUnusualHeader reports whether the first row names the columns, in words of its own.
func (e *edgeList) hasUnusualHeader(rows [][]string) bool {
	if e.NodeTable == "" {
		return !e.Verbatim && wordsAboveNumbers(rows)
	}
	return len(rows) > 1 && slices.ContainsFunc(rows[1], e.isNode) && !slices.ContainsFunc(rows[0], e.isNode) &&
		(!slices.ContainsFunc(rows[0], isNumeral) || countsFrom(0, rows[0]))
}

func (e *edgeList) chooseColumns() error {
	const mostByPlace = 4 // the ends, a weight and a time
	t := e.table
	if t.Header == nil && e.hasUnusualHeader(t.First()) {
		t.PromoteFirst()
	}
	e.weight = table.Find(t.Header, "weight")
	var named []int
	for i, name := range t.Header {
		if (name != "" || i > 0) && i != e.weight {
			named = append(named, i)
		}
	}
	var found bool
	switch e.ends, found = e.namedEnds(columnNames(t)); {
	case found:
	case e.SourceColumn != "" || t.Header != nil && (len(named) != 2 || t.Header[named[0]] == ""):
		return fmt.Errorf("give File.SourceColumn and File.TargetColumn two of %s", listed(columnNames(t)))
	case t.Header != nil:
		e.ends = [2]int(named)
	case t.Width < 2:
		return errors.New("there are no links: an edge list has two ids on each line")
	case t.Width > mostByPlace:
		return fmt.Errorf("there are %d columns and no header: an edge list has two ids on each line, and is not a matrix; "+
			"if ids hold spaces, put tabs between the ids", t.Width)
	default:
		e.ends, e.byPlace = [2]int{0, 1}, true
	}
	return nil
}

func (e *edgeList) addRow(row []string, line int) error {
	u, err1 := e.node(row[e.ends[0]], line)
	v, err2 := e.node(row[e.ends[1]], line)
	if err1 != nil || err2 != nil {
		return cmp.Or(err1, err2)
	}
	if min(u, v) < 0 {
		e.dropped = append(e.dropped, line)
		return nil
	}
	e.link(u, v)
	if e.weight >= 0 {
		weight, ok := table.Parse(row[e.weight])
		if !ok {
			return fmt.Errorf("the weight %q is not a finite number", row[e.weight])
		}
		e.weigh(weight)
		e.marks.See(row[e.weight], line)
	}
	if e.byPlace && len(row) > 2 && mayWeighOtherThanOne(row[2]) {
		e.IgnoredWeights++
	}
	return nil
}

// mayWeighOtherThanOne reads a third column without a name: a number, or the
// dictionary that NetworkX writes. It may be a time, so a 0 there drops no link.
func mayWeighOtherThanOne(cell string) bool {
	if isDictionary(cell) {
		cell = dictionaryValue(cell, "weight")
	}
	return cell != "" && (cell[0] != '1' || valueOf(cell) != 1)
}

// node returns -1 for an id whose links are to be dropped.
func (e *edgeList) node(id string, line int) (int, error) {
	if v, found := e.index.find(id); found {
		return v, nil
	}
	if id == "" {
		return 0, errors.New("an id is empty")
	}
	if e.NodeTable == "" {
		e.firstLines = append(e.firstLines, line)
		return e.index.add(id), nil
	}
	if v, found := e.index.match(id); found {
		return v, nil
	}
	if e.DropUnknownIDs {
		return -1, nil
	}
	return 0, fmt.Errorf("the id %q is not in the column %q of %s: give File.IDColumn if the ids are in another, "+
		"or File.DropUnknownIDs to drop such links", id, e.nodeTable.id.name, filepath.Base(e.NodeTable))
}

// findNodes takes the nodes from the links, unless there is a node table: in
// ascending order if their ids are small numbers, and else as they came.
func (e *edgeList) findNodes() error {
	switch {
	case e.NodeTable != "":
		return nil
	case len(e.index.ids) == 0:
		return errors.New("there are no links")
	case len(e.index.byText) == 0:
		now := e.index.sort()
		for i, l := range e.Links {
			e.Links[i] = graphs.Link{U: now[l.U], V: now[l.V]}
		}
		e.useIndex()
		return nil
	}
	e.useIndex()
	return e.checkIDs()
}
