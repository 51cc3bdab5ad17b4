package datasets

// This file refuses an edge list that could be read in more than one way.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

const spacesHint = `put commas between the ids, as NetworkX does with delimiter=","`

// checkRest looks at what follows the ends on a line without a header: numbers,
// of which the first may be a weight, or the dictionary that NetworkX writes.
func (e *edgeList) checkRest(rest []string) error {
	weight, isDictionary := rest[0], strings.HasPrefix(rest[len(rest)-1], "{")
	if isDictionary {
		_, weight, _ = strings.Cut(weight, "'weight': ")
		weight, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimRight(weight, ")}"), "np.float64("), ",")
	}
	if weight != "" && strings.IndexByte("0123456789+-.", weight[0]) >= 0 && (weight[0] != '1' || valueOf(weight) != 1) {
		e.IgnoredWeights++
	}
	hasWord := !isDictionary && slices.ContainsFunc(rest, func(cell string) bool { return cell != "" && cell[0] > '9' })
	switch {
	case isDictionary && len(rest) > 1:
		return errors.New("there are more than two words before the attributes, so an id holds a space: " + spacesHint)
	case hasWord && e.NodeTable == "":
		return fmt.Errorf("%s could follow the ends, or be among them: give File.SourceColumn column1 and File.TargetColumn column2, "+
			"or other columns; if ids hold spaces, %s", listed(rest), spacesHint)
	}
	return nil
}

// checkPlaces refuses what pandas writes for columns without names: the header
// 0,1, or an index in the first column. With spaces between them, the ids are
// read as NetworkX writes them, with neither.
func (e *edgeList) checkPlaces() error {
	if !e.byPlace || e.table.Separator == ' ' && e.table.Title == 0 {
		return nil
	}
	rows := e.table.First()
	if len(rows) > 1 && countsFrom(0, rows[0]) && !e.firstLinkComesAgain() {
		return e.doubt("the first row could be a header that numbers the columns, or a link from 0 to 1: " +
			"for a header give File.SourceColumn 0 and File.TargetColumn 1")
	}
	var firsts []string
	for _, row := range rows {
		if len(row) < 3 || isFraction(row[2]) || strings.HasPrefix(row[2], "{") {
			return nil
		}
		firsts = append(firsts, row[0])
	}
	if len(rows) > 2 && (countsFrom(0, firsts) || countsFrom(1, firsts)) {
		return e.doubt("the first column could count the rows, or have the sources: " +
			"for a counter give File.SourceColumn column2 and File.TargetColumn column3")
	}
	if len(rows) == e.table.Width && len(e.index.ids) <= 2 {
		return e.doubt("the rows could be a matrix, which is not read: save it as an edge list")
	}
	return nil
}

// firstLinkComesAgain reports whether the graph is the same without its first row.
func (e *edgeList) firstLinkComesAgain() bool {
	return len(e.Links) > 0 && slices.ContainsFunc(e.Links[1:], func(l graphs.Link) bool { return l.Ordered() == e.Links[0].Ordered() })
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
	if words := slices.DeleteFunc(slices.Clone(ids), isNumeral); len(words) > 0 && len(words) <= fewWords && len(ids) > 2*len(words) {
		return e.doubt("line %d has the word %q, where the other ids are numbers: mend it", lines[slices.Index(ids, words[0])], words[0])
	}
	hashtags := slices.ContainsFunc(e.Links, func(l graphs.Link) bool { return table.IsMarked(ids[l.V]) })
	if v := slices.IndexFunc(ids, table.IsMarked); v >= 0 && !hashtags {
		return e.doubt("line %d could be a comment or have the id %q: put a space after the mark", lines[v], ids[v])
	}
	meetsFirst := func(l graphs.Link) bool { return min(l.U, l.V) <= max(first.U, first.V) }
	if e.byPlace && len(e.Links) > 1 && isWord(ids[first.U]) && isWord(ids[first.V]) && !slices.ContainsFunc(e.Links[1:], meetsFirst) {
		return e.doubt("line %d could be a header, or a link that no other meets: "+
			"for a header give File.SourceColumn %q and File.TargetColumn %q", lines[first.U], ids[first.U], ids[first.V])
	}
	if u, v, found := table.Alike(ids); found {
		return e.doubt("line %d: the id %q looks like %q on line %d: mend it", lines[v], ids[v], ids[u], lines[u])
	}
	return nil
}
