package datasets

// This file refuses tables that could be read in more than one way.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// checkPlaces looks for other readings of a table whose columns have no names.
func (e *edgeList) checkPlaces() error {
	const hint = "give File.SourceColumn and File.TargetColumn, as column1, column2 and so on"
	rows := e.table.First()
	if !e.byPlace || len(rows) == 0 {
		return nil
	}
	// With spaces between them, 0 and 1 are a link as NetworkX writes it.
	if len(rows) > 1 && countsFrom(0, rows[0]) && e.table.Separator != ' ' && !e.firstLinkComesAgain() {
		return e.doubt("the first row could be a header that numbers the columns, or a link from 0 to 1: " +
			"for a header give File.SourceColumn 0 and File.TargetColumn 1")
	}
	var firsts []string
	for _, row := range rows {
		if strings.HasPrefix(row[1], "{'") || row[1] == "{}" {
			return unsupported("adjacency list")
		}
		rest := strings.Join(row[2:], " ")
		if !afterEnds.MatchString(rest) && (e.NodeTable == "" || e.table.Separator == ' ' && !e.isNode(row[0])) {
			return fmt.Errorf("%q could follow the ends, or be among them: "+
				"if ids hold spaces, put tabs between the ids; if not, %s", rest, hint)
		}
		if rest != "" && !isFraction(row[2]) && rest[0] != '{' {
			firsts = append(firsts, row[0])
		}
	}
	switch {
	case len(firsts) < max(3, len(rows)):
	case isCounter(firsts) && (rows[0][1] != firsts[1] || rows[1][1] != firsts[2]): // not a path
		return e.doubt("the first column could count the rows, or have the sources: %s", hint)
	case len(rows) == e.table.Width && len(distinct(slices.Concat(rows...))) <= 2:
		return e.doubt("the rows could be a matrix, which is not read: save it as an edge list")
	}
	return nil
}

// afterEnds matches numbers and times, or the dictionary that NetworkX writes.
var afterEnds = regexp.MustCompile(`^([-+.]?\d[-+.,:/\deETZ ]*|\{.*\})?$`)

// firstLinkComesAgain reports whether the graph is the same without its first row.
func (e *edgeList) firstLinkComesAgain() bool {
	if !e.File.Reading().Cleans() {
		return false
	}
	isFirst := func(l graphs.Link) bool { return l.Ordered() == e.Links[0].Ordered() }
	return len(e.Links) > 0 && slices.ContainsFunc(e.Links[1:], isFirst)
}

// checkIDs refuses what a node table would have shown to be no node.
func (e *edgeList) checkIDs() error {
	const fewWords = 2 // as a NaN or a second header gives
	if e.Verbatim || len(e.Links) == 0 {
		return nil
	}
	ids, lines, first := e.index.ids, e.firstLines, e.Links[0]
	if e.table.Header != nil && isWord(e.table.Header[e.ends[0]]) {
		if v, found := e.index.find(e.table.Header[e.ends[0]]); found && e.isNode(e.table.Header[e.ends[1]]) {
			return e.doubt("line %d: the header comes again: remove it", lines[v])
		}
	}
	words := slices.DeleteFunc(slices.Clone(ids), isNumeral)
	if v := slices.IndexFunc(ids, isWord); v >= 0 && len(words) <= fewWords && len(ids) > 2*len(words) {
		return e.doubt("line %d has the word %q, where the other ids are numbers: mend it", lines[v], ids[v])
	}
	hashtags := slices.ContainsFunc(e.Links, func(l graphs.Link) bool { return table.IsMarked(ids[l.V]) })
	if v := slices.IndexFunc(ids, table.IsMarked); v >= 0 && !hashtags {
		return e.doubt("line %d could be a comment or have the id %q: put a space after the mark", lines[v], ids[v])
	}
	meetsFirst := func(l graphs.Link) bool { return min(l.U, l.V) <= max(first.U, first.V) }
	standsAlone := len(e.Links) > 1 && !slices.ContainsFunc(e.Links[1:], meetsFirst)
	if e.byPlace && standsAlone && isWord(ids[first.U]) && isWord(ids[first.V]) {
		return e.doubt("line %d could be a header, or a link that no other meets: "+
			"for a header give File.SourceColumn %q and File.TargetColumn %q", lines[first.U], ids[first.U], ids[first.V])
	}
	if u, v, found := table.Alike(ids); found {
		return e.doubt("line %d: the id %q looks like %q on line %d: mend it", lines[v], ids[v], ids[u], lines[u])
	}
	return nil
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
	spare := len(slices.DeleteFunc(slices.Clone(unlinked), func(alone bool) bool { return !alone }))
	for _, c := range n.columns {
		isRival := n.mayCountRows || strings.HasSuffix(table.Key(c.name), "id") || table.Key(c.name) == "node"
		if d.IDColumn == "" && isRival && c != n.id && n.couldBeIDs(c, unlinked, spare) {
			return fmt.Errorf("the links could name the nodes by either column: "+
				"give File.IDColumn %q or File.IDColumn %q", n.id.name, c.name)
		}
	}
	hashtags := false
	for v, id := range d.IDs {
		hashtags = hashtags || !unlinked[v] && table.IsMarked(id)
	}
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

// couldBeIDs reports whether a column has each linked id once, and some on other
// rows than the id column. spare is the number of nodes without links.
func (n *nodeTable) couldBeIDs(c *column, unlinked []bool, spare int) (moved bool) {
	seen := map[int]bool{}
	for row := 0; row < n.Nodes && spare >= 0; row++ {
		if v, found := n.index.match(c.cell(row)); !found || unlinked[v] {
			spare--
		} else if seen[v] {
			return false
		} else {
			seen[v], moved = true, moved || v != row
		}
	}
	return moved && spare >= 0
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
