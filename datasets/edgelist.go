package datasets

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// endNames are the usual names of an edge list's two columns.
var endNames = [][2]string{
	{"source", "target"}, {"source", "destination"}, {"src", "dst"}, {"src", "dest"}, {"from", "to"}, {"source_id", "target_id"},
	{"from_id", "to_id"}, {"from_node_id", "to_node_id"}, {"node1", "node2"}, {"id1", "id2"}, {"citing", "cited"},
}

// edgeList is an edge list while it is read.
type edgeList struct {
	*draft
	table  *table.Table
	ends   [2]int // columns
	weight int    // a column, or -1

	weights    weightRange
	firstLines []int // without a node table, the line that each node came on
}

func (d *draft) readEdgeList(data []byte) (err error) {
	if bytes.HasPrefix(data, []byte("%%MatrixMarket")) {
		return errors.New("the Matrix Market format is not supported: save the graph as an edge list, or as .npz")
	}
	e := &edgeList{draft: d}
	if e.table, err = table.Open(data, e.isHeader); err != nil {
		return err
	}
	if err := e.chooseColumns(); err != nil {
		return err
	}
	d.Links = make([]graphs.Link, 0, min(bytes.Count(data, []byte("\n"))+1, len(data)/8))
	if err := e.table.Each(e.addRow); err != nil {
		return err
	}
	if d.NodeTable == "" {
		if err := e.findNodes(); err != nil {
			return err
		}
	}
	e.noteColumns()
	return nil
}

func (e *edgeList) namedEnds(header []string) (ends [2]int, found bool) {
	pairs := endNames
	if e.SourceColumn != "" {
		pairs = [][2]string{{e.SourceColumn, e.TargetColumn}}
	}
	for _, pair := range pairs {
		if ends = [2]int{table.Find(header, pair[0]), table.Find(header, pair[1])}; min(ends[0], ends[1]) >= 0 && ends[0] != ends[1] {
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

// wordsAboveNumbers reports whether the first of two rows stands out as a header.
func wordsAboveNumbers(rows [][]string) bool {
	if len(rows) < 2 || slices.ContainsFunc(rows[0], isNumeral) {
		return false
	}
	return slices.ContainsFunc(rows[1], isNumeral)
}

// hasUnusualHeader reports whether the first row names the columns, in words of its own.
func (e *edgeList) hasUnusualHeader(rows [][]string) bool {
	if e.NodeTable == "" {
		return !e.Verbatim && wordsAboveNumbers(rows)
	}
	return len(rows) > 1 && slices.ContainsFunc(rows[1], e.isNode) &&
		!slices.ContainsFunc(rows[0], func(name string) bool { return e.isNode(name) || isNumeral(name) })
}

func (e *edgeList) chooseColumns() error {
	const mostWithoutHeader = 4 // the ends, a weight and a time
	t, rows := e.table, e.table.First(2)
	if t.Header == nil && e.SourceColumn != "" {
		return fmt.Errorf("no header has the columns %q and %q", e.SourceColumn, e.TargetColumn)
	}
	if t.Header == nil && e.hasUnusualHeader(rows) {
		t.PromoteFirst()
	}
	var found bool
	e.weight = table.Find(t.Header, "weight")
	switch e.ends, found = e.namedEnds(t.Header); {
	case found:
	case t.Header != nil:
		var named []int
		for i, name := range t.Header {
			if name != "" && i != e.weight {
				named = append(named, i)
			}
		}
		if len(named) != 2 {
			return fmt.Errorf("line %d: name the source and the target column among %s", t.Line, listed(t.Header))
		}
		e.ends = [2]int(named)
	case t.Width < 2:
		return errors.New("there are no links: an edge list has two ids on each line")
	case t.Width > mostWithoutHeader:
		return fmt.Errorf("there are %d columns and no header: an edge list has two ids on each line, and is not a matrix", t.Width)
	default:
		e.ends = [2]int{0, 1}
	}
	return nil
}

func (e *edgeList) addRow(row []string, line int) error {
	if e.repeatsHeader(row) {
		return errors.New("the header comes again: " + verbatimHint)
	}
	u, err := e.node(row[e.ends[0]], line)
	if err != nil {
		return err
	}
	v, err := e.node(row[e.ends[1]], line)
	if err != nil {
		return err
	}
	weight := 1.0
	if e.weight >= 0 {
		var ok bool
		if weight, ok = table.Parse(row[e.weight]); !ok {
			return fmt.Errorf("the weight %q is not a finite number", row[e.weight])
		}
	}
	if e.weights.isLink(weight) {
		e.Links = append(e.Links, graphs.Link{U: u, V: v})
	}
	return nil
}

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
	return 0, fmt.Errorf("the id %q is not in the column %q of %s", id, e.idColumnName, filepath.Base(e.NodeTable))
}

// findNodes takes the nodes from the links: in ascending order if their ids are
// small numbers, and else as they came.
func (e *edgeList) findNodes() error {
	if len(e.index.ids) == 0 {
		return errors.New("there are no links")
	}
	if len(e.index.byText) == 0 {
		_, now := e.index.sort()
		for i, l := range e.Links {
			e.Links[i] = graphs.Link{U: now[l.U], V: now[l.V]}
		}
	} else if err := e.checkStrayRows(); err != nil {
		return err
	}
	e.useIndex()
	return nil
}

func (e *edgeList) noteColumns() {
	names := columnNames(e.table)
	e.noteLayout(e.Path, e.table)
	e.note("links join the columns %q and %q, and have no direction", names[e.ends[0]], names[e.ends[1]])
	if len(e.Links) == 0 {
		e.note("there are no links")
	}
	e.noteWeights(e.weights)
	var ignored []string
	for i, name := range names {
		if i != e.ends[0] && i != e.ends[1] && i != e.weight {
			ignored = append(ignored, name)
		}
	}
	if ignored != nil {
		e.note("links have no weights or attributes, so these columns are ignored: %s", listed(ignored))
	}
}
