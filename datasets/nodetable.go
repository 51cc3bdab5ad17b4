package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The usual names of a node table's columns, the likeliest first.
var (
	idNames    = []string{"id", "node_id", "node"}
	labelNames = []string{"label", "class"}
)

// chosen returns the name that the user gave, or else the usual ones.
func chosen(name string, usual []string) []string {
	if name != "" {
		return []string{name}
	}
	return usual
}

// nodeTable gives each of a frame's columns its job.
type nodeTable struct {
	*draft
	*frame
	id *column
	// free has the columns that have no job yet, and that the user has given none.
	free     []*column
	features []*column // those that the user named
	ignored  []*column
}

func (d *draft) readNodeTable(text string) error {
	f, err := d.readFrame(d.NodeTable, text)
	if err != nil {
		return err
	}
	if d.nodeTable, err = d.newNodeTable(f, d.IDColumn, d.FeatureFile == ""); err != nil {
		return err
	}
	return d.nodeTable.read(labelNames)
}

// newNodeTable finds the ids, and the columns that the options for features name.
func (d *draft) newNodeTable(f *frame, idColumn string, givesFeatures bool) (*nodeTable, error) {
	if len(f.lines) == 0 {
		return nil, errors.New("there are no nodes")
	}
	n, names := &nodeTable{draft: d, frame: f, id: f.columns[0]}, namesOf(f.columns)
	if i := table.Find(names, chosen(idColumn, idNames)...); i >= 0 {
		n.id = f.columns[i]
	} else if idColumn != "" || !n.id.unnamed {
		return nil, fmt.Errorf("there is no column %q: give File.IDColumn one of %s", cmp.Or(idColumn, "id"), listed(names))
	}
	features, err1 := f.named("File.FeatureColumns", d.FeatureColumns...)
	ignored, err2 := f.named("File.IgnoreColumns", d.IgnoreColumns...)
	if err := cmp.Or(err1, err2); err != nil && givesFeatures {
		return nil, err
	}
	n.features, n.ignored, n.free = features, ignored, slices.Clone(f.columns)
	n.take(slices.Concat(features, ignored, []*column{n.id})...)
	return n, nil
}

// take marks columns as having a job.
func (n *nodeTable) take(columns ...*column) {
	n.free = slices.DeleteFunc(n.free, func(c *column) bool { return slices.Contains(columns, c) })
}

// read gives the draft its nodes. The labels are in a column of one of the usual names.
func (n *nodeTable) read(usualLabels []string) error {
	for row, id := range n.id.cells() {
		if earlier, found := n.index.find(id); found {
			return fmt.Errorf("line %d: the id %q is on line %d too: mend it, or give File.IDColumn", n.lines[row], id, n.lines[earlier])
		}
		if id == "" {
			return fmt.Errorf("line %d: the id is empty", n.lines[row])
		}
		n.index.add(id)
	}
	n.note("ids are in the column %q", n.id.name)
	if n.index.fromZero() { // each node's number is then its id, as arrays made elsewhere expect
		n.reorder(n.index.sort())
	}
	n.useIndex()
	if err := n.readLabels(usualLabels); err != nil {
		return err
	}
	if err := n.readSplit(); err != nil {
		return err
	}
	if n.FeatureFile != "" {
		n.noteNames("these columns are ignored:", namesOf(slices.Concat(n.ignored, n.free)))
		return nil
	}
	return n.readFeatures()
}

func (n *nodeTable) readLabels(usual []string) error {
	candidates, err := n.labelColumns(usual)
	if len(candidates) == 0 {
		return err
	}
	if candidates[0] == n.id {
		return fmt.Errorf("the column %q has the ids, and so cannot have the labels", n.id.name)
	}
	n.note("labels are in the column %q", candidates[0].name)
	n.take(candidates[0])
	if err := n.setClasses(candidates[0].cells(), n.lines); err != nil {
		return err
	}
	if slices.ContainsFunc(candidates[1:], func(c *column) bool { return !n.restatesLabels(c) }) {
		return fmt.Errorf("the labels could be in any of %s: give File.LabelColumn", listed(namesOf(candidates)))
	}
	return nil
}

// labelColumns returns the columns that could have the labels, the likeliest
// first. Gephi's Label is not among them: it has the nodes' names, or nothing.
func (n *nodeTable) labelColumns(usual []string) (candidates []*column, err error) {
	const fewClasses = 4
	if n.LabelColumn != "" {
		return n.named("File.LabelColumn", n.LabelColumn)
	}
	if !n.hasHeader {
		usual = namesOf(n.columns[len(n.columns)-1:])
	}
	for _, name := range usual {
		for _, c := range n.free {
			if table.Key(c.name) != name {
				continue
			}
			switch values := distinct(c.cells()); {
			case len(values) > max(fewClasses+1, n.Nodes/2) && !n.Verbatim:
				err = fmt.Errorf("the column %q has %d values for %d nodes, so it may not be the class: give File.LabelColumn one of %s, "+
					"or File.IgnoreColumns %[1]q if there is none", c.name, len(values), n.Nodes, listed(namesOf(n.free)))
			case values[len(values)-1] != "":
				candidates = append(candidates, c)
			}
		}
	}
	return candidates, err
}

// restatesLabels reports whether a column has one value for each class, and no other.
func (n *nodeTable) restatesLabels(c *column) bool {
	valueOf, classOf := map[int]string{}, map[string]int{}
	for v, class := range n.Labels {
		if class < 0 {
			continue
		}
		value, classSeen := valueOf[class]
		_, valueSeen := classOf[c.cell(v)]
		if classSeen != valueSeen || classSeen && value != c.cell(v) {
			return false
		}
		valueOf[class], classOf[c.cell(v)] = c.cell(v), class
	}
	return true
}

// checkNodesAgainstLinks looks for other readings of the node table, which only the links can rule out.
func (d *draft) checkNodesAgainstLinks() error {
	if d.nodeTable == nil || len(d.Links) == 0 {
		return nil
	}
	n, unlinked := d.nodeTable, slices.Repeat([]bool{true}, d.Nodes)
	for _, l := range d.Links {
		unlinked[l.U], unlinked[l.V] = false, false
	}
	for _, c := range n.columns {
		key := table.Key(c.name)
		if d.IDColumn == "" && (n.id.unnamed || strings.HasSuffix(key, "id") || key == "node") && n.couldBeIDs(c, unlinked) {
			return fmt.Errorf("the links could name the nodes by either column: give File.IDColumn %q or File.IDColumn %q", n.id.name, c.name)
		}
	}
	hashtags := slices.ContainsFunc(d.Links, func(l graphs.Link) bool { return table.IsMarked(d.ID(l.U)) || table.IsMarked(d.ID(l.V)) })
	for v, alone := range unlinked {
		if !alone {
			continue
		}
		if other := n.otherReading(v, hashtags); other != "" {
			return d.doubt("line %d could be %s or the node %q, which has no links: remove it", n.lines[v], other, d.ID(v))
		}
	}
	return nil
}

// couldBeIDs reports whether a column has each linked id once, and some on other rows than the id column.
func (n *nodeTable) couldBeIDs(c *column, unlinked []bool) bool {
	covered, moved := slices.Clone(unlinked), false
	for row := range n.lines {
		v, found := n.index.match(c.cell(row))
		if !found || unlinked[v] {
			continue
		}
		if covered[v] {
			return false
		}
		covered[v], moved = true, moved || v != row
	}
	return moved && !slices.Contains(covered, false)
}

var totals = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|average|mean):?$`)

// otherReading returns what else the row of a node without links could be, or "".
func (n *nodeTable) otherReading(v int, hashtags bool) string {
	id, last := n.ID(v), n.columns[len(n.columns)-1]
	switch {
	case table.IsMarked(id) && !hashtags:
		return "a comment"
	case v == n.Nodes-1 && totals.MatchString(id):
		return "a row of totals"
	case id == n.id.name && last.cell(v) == last.name:
		return "a header"
	case v == 0 && !n.hasHeader && (isWord(id) || id == "0") && !slices.Contains(last.cells()[1:], last.cell(0)):
		return "a header"
	}
	return ""
}
