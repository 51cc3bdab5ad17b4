package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The usual names of a node table's columns, the likeliest first.
var (
	idNames    = []string{"id", "node_id", "node"}
	labelNames = []string{"label", "class"}
)

// enoughToTell is the fewest nodes on which a column is unlikely to match another by chance.
const enoughToTell = 12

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
	// mayCountRows is set if the ids could be an index that a program added.
	mayCountRows bool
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
			return fmt.Errorf("line %d: the id %q is on line %d too: mend it, or give File.IDColumn",
				n.lines[row], id, n.lines[earlier])
		}
		if id == "" {
			return fmt.Errorf("line %d: the id is empty", n.lines[row])
		}
		n.index.add(id)
	}
	n.note("ids are in the column %q", n.id.name)
	n.mayCountRows = n.id.unnamed || len(n.lines) >= enoughToTell && isCounter(n.index.ids)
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
	if slices.ContainsFunc(candidates[1:], func(c *column) bool { return n.valuesByClass(c) != len(n.Classes) }) {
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
				err = fmt.Errorf("the column %q has %d values for %d nodes, so it may not be the class: "+
					"give File.LabelColumn one of %s, or File.IgnoreColumns %[1]q if there is none",
					c.name, len(values), n.Nodes, listed(namesOf(n.free)))
			case values[len(values)-1] != "":
				candidates = append(candidates, c)
			}
		}
	}
	return candidates, err
}

// valuesByClass counts a column's different values on the labelled nodes. It
// returns 0 if two nodes of one class have different ones.
func (n *nodeTable) valuesByClass(c *column) int {
	values := map[int]string{}
	for v, class := range n.Labels {
		if value, seen := values[class]; seen && value != c.cell(v) {
			return 0
		}
		if class != graphs.Unlabelled {
			values[class] = c.cell(v)
		}
	}
	return len(distinct(slices.Collect(maps.Values(values))))
}
