package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// The usual names of a node table's columns, the likeliest first.
var (
	idNames    = []string{"id", "node_id", "node"}
	labelNames = []string{"label", "class"}
)

// nodeTable is a node table while it is read.
type nodeTable struct {
	*draft
	table *table.Table
	// Columns, or -1.
	id, label, split int
	masks            [3]int

	lines    []int // of each node
	labels   labelling
	parts    [3][]int
	features *featureColumns
}

// chosen returns the name that the user gave, or else the usual ones.
func chosen(name string, usual []string) []string {
	if name != "" {
		return []string{name}
	}
	return usual
}

func (d *draft) readNodeTable(data []byte) (err error) {
	n := &nodeTable{draft: d}
	n.table, err = table.Open(data, func(names []string) bool { return table.Find(names, chosen(d.IDColumn, idNames)...) >= 0 })
	if err != nil {
		return err
	}
	if err := n.chooseColumns(); err != nil {
		return err
	}
	if n.features, err = n.chooseFeatures(); err != nil {
		return err
	}
	if err := n.table.Each(n.addRow); err != nil {
		return err
	}
	if len(n.lines) == 0 {
		return errors.New("there are no nodes")
	}
	n.noteColumns()
	if err := n.features.finish(d); err != nil {
		return err
	}
	n.findSuspects()
	if d.index.fromZero() {
		n.orderByID()
	}
	d.useIndex()
	if n.label >= 0 {
		if err := d.setClasses(n.labels); err != nil {
			return err
		}
	}
	return d.setSplit(n.parts)
}

func (n *nodeTable) chooseColumns() error {
	t := n.table
	n.id = table.Find(t.Header, chosen(n.IDColumn, idNames)...)
	if t.Header == nil {
		rows := t.First(2)
		switch n.id = 0; {
		case len(rows) == 0: // reading on finds the cause
		case rows[0][0] == "" && n.IDColumn == "": // as pandas and R write their index
			t.PromoteFirst()
		case n.IDColumn+n.LabelColumn != "" || table.Find(rows[0], labelNames...) >= 0 || !n.Verbatim && wordsAboveNumbers(rows):
			return fmt.Errorf("no header has the column %q: name the id column among %s", cmp.Or(n.IDColumn, "id"), listed(rows[0]))
		}
	}
	unlessIgnored := func(names ...string) int {
		if table.Find(n.IgnoreColumns, names...) >= 0 {
			return -1
		}
		return table.Find(t.Header, names...)
	}
	n.label, n.split = table.Find(t.Header, chosen(n.LabelColumn, labelNames)...), unlessIgnored("split")
	for part := range n.masks {
		n.masks[part] = unlessIgnored(maskNames(part)...)
	}
	if t.Header == nil && t.Width > 1 {
		n.label = t.Width - 1
	}
	if n.label < 0 && n.LabelColumn != "" || n.label == n.id {
		return fmt.Errorf("there is no label column %q beside the ids, among %s", n.LabelColumn, listed(columnNames(t)))
	}
	seen := map[string]bool{}
	for _, name := range t.Header {
		if seen[name] && name != "" {
			return fmt.Errorf("line %d: two columns are named %q", t.Line, name)
		}
		seen[name] = true
	}
	return nil
}

// chooseFeatures takes the columns that have no other job. A second column of
// ids or of labels would give the answers away, and is left out.
func (n *nodeTable) chooseFeatures() (*featureColumns, error) {
	names := columnNames(n.table)
	places := func(wanted []string) (places []int, _ error) {
		for _, name := range wanted {
			if places = append(places, table.Find(names, name)); slices.Contains(places, -1) {
				return nil, fmt.Errorf("there is no column %q among %s", name, listed(names))
			}
		}
		return places, nil
	}
	used, err1 := places(n.FeatureColumns)
	ignored, err2 := places(n.IgnoreColumns)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	taken, required := append([]int{n.id, n.label, n.split}, n.masks[:]...), used != nil
	var left []string
	for i, name := range names {
		switch {
		case slices.Contains(taken, i) || required && slices.Contains(used, i):
		case required || n.FeatureFile != "" || slices.Contains(ignored, i) || n.table.Header != nil && isBookkeeping(n.table.Header[i]):
			left = append(left, name)
		default:
			used = append(used, i)
		}
	}
	return newFeatureColumns(n.table, used, required, left), nil
}

var bookkeeping = regexp.MustCompile(`^(|index|unnamed:\d+|(new|node)?id|node|(label|class)(id|index)?)$`)

func isBookkeeping(column string) bool { return bookkeeping.MatchString(table.Key(column)) }

func (n *nodeTable) addRow(row []string, line int) error {
	id := row[n.id]
	if v, found := n.index.find(id); found {
		return fmt.Errorf("the id %q is on line %d too", id, n.lines[v])
	}
	if id == "" {
		return errors.New("the id is empty")
	}
	v := n.index.add(id)
	if n.lines = append(n.lines, line); n.label >= 0 {
		n.labels.add(row[n.label], line)
	}
	if err := n.addToSplit(v, row); err != nil {
		return err
	}
	return n.features.addRow(row, line)
}

func (n *nodeTable) addToSplit(v int, row []string) error {
	if n.split >= 0 {
		name := strings.ToLower(row[n.split])
		if part := slices.IndexFunc(splitParts, func(names []string) bool { return slices.Contains(names, name) }); part >= 0 {
			n.parts[part] = append(n.parts[part], v)
		} else if !isMissing(name) && name != "none" {
			return fmt.Errorf("the split is %q, not train, val, test or empty", row[n.split])
		}
	}
	for part, column := range n.masks {
		if column < 0 {
			continue
		}
		x, ok := parseCell(row[column])
		if !ok || x != 0 && x != 1 {
			return fmt.Errorf("%s is %q, not 0, 1, true or false", n.table.Header[column], row[column])
		}
		// A split column may have put the node there already.
		if nodes := n.parts[part]; x == 1 && (len(nodes) == 0 || nodes[len(nodes)-1] != v) {
			n.parts[part] = append(nodes, v)
		}
	}
	return nil
}

// orderByID makes each node's number its id, as arrays made elsewhere expect.
func (n *nodeTable) orderByID() {
	earlier, now := n.index.sort()
	if slices.IsSorted(earlier) {
		return
	}
	n.note("the nodes are put in the order of their ids, 0 to %d", len(now)-1)
	if n.Features != nil {
		n.Features = n.Features.Select(earlier)
	}
	if labels := slices.Clone(n.labels.nodes); labels != nil {
		for v, row := range earlier {
			n.labels.nodes[v] = labels[row]
		}
	}
	for _, nodes := range n.parts {
		for i, row := range nodes {
			nodes[i] = now[row]
		}
	}
}

func (n *nodeTable) noteColumns() {
	names := columnNames(n.table)
	n.noteLayout(n.NodeTable, n.table)
	n.idColumnName = names[n.id]
	n.note("ids are in the column %q", n.idColumnName)
	if n.label >= 0 {
		n.note("labels are in the column %q", names[n.label])
	}
	var split []string
	for _, column := range append([]int{n.split}, n.masks[:]...) {
		if column >= 0 {
			split = append(split, names[column])
		}
	}
	if split != nil {
		n.note("the split is in %s", listed(split))
	}
}
