package datasets

// This file refuses what reads as a graph, but was probably not meant so.
// File.Verbatim turns all of it off.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// verbatimHint ends an error about a likely slip.
const verbatimHint = "mend it, or use the verbatim option"

// checkAlike refuses two names that are probably one, typed in two ways.
func (d *draft) checkAlike(what string, names []string, line func(i int) int) error {
	if d.Verbatim {
		return nil
	}
	seen := make(map[string]int, len(names))
	for i, name := range names {
		key := strings.ToLower(strings.TrimSuffix(norm.NFKC.String(asWhole(name)), "."))
		if earlier, found := seen[key]; found {
			return fmt.Errorf("line %d: the %s %q looks like %q on line %d: %s", line(i), what, name, names[earlier], line(earlier), verbatimHint)
		}
		seen[key] = i
	}
	return nil
}

// checkStrayRows refuses what a node table would have shown to be no node.
func (e *edgeList) checkStrayRows() error {
	if e.Verbatim {
		return nil
	}
	ids := e.index.ids
	if v, found := e.wordAmongNumbers(); found {
		return fmt.Errorf("line %d has the word %q, where the other ids are numbers: %s", e.firstLines[v], ids[v], verbatimHint)
	}
	if v := slices.IndexFunc(ids, table.IsMarked); v >= 0 && !slices.ContainsFunc(e.Links, func(l graphs.Link) bool { return table.IsMarked(ids[l.V]) }) {
		return fmt.Errorf("line %d could be a comment or have the id %q: put a space after the mark, or use the verbatim option", e.firstLines[v], ids[v])
	}
	if e.table.Header == nil && !slices.ContainsFunc(ids[:min(2, len(ids))], isNumeral) && e.onlyFirstLinkStandsAlone() {
		return fmt.Errorf("line %d could be a header, or a link from %q to %q: name the source and the target column, or use the verbatim option", e.firstLines[0], ids[0], ids[1])
	}
	return e.checkAlike("id", ids, func(v int) int { return e.firstLines[v] })
}

// repeatsHeader finds the seam where two files were joined.
func (e *edgeList) repeatsHeader(row []string) bool {
	header, source, target := e.table.Header, e.ends[0], e.ends[1]
	return header != nil && row[source] == header[source] && row[target] == header[target] && !e.Verbatim
}

// wordAmongNumbers finds a NaN, or a row of words such as a second header.
func (e *edgeList) wordAmongNumbers() (v int, found bool) {
	const most = 2
	var words []int
	for v, id := range e.index.ids {
		if !isNumeral(id) {
			if words = append(words, v); len(words) > most {
				return 0, false
			}
		}
	}
	for _, v := range words {
		if id := e.index.ids[v]; len(e.index.ids) > 2*len(words) && (isMissing(id) || meantAsNumber.MatchString(id) ||
			!slices.ContainsFunc(e.Links, func(l graphs.Link) bool { return slices.Contains(words, l.U) != slices.Contains(words, l.V) })) {
			return v, true
		}
	}
	return 0, false
}

// onlyFirstLinkStandsAlone reports whether every link but the first shares a
// node with another.
func (e *edgeList) onlyFirstLinkStandsAlone() bool {
	uses := make([]int32, len(e.index.ids))
	for _, l := range e.Links {
		uses[l.U]++
		uses[l.V]++
	}
	alone := func(l graphs.Link) bool { return uses[l.U] == 1 && uses[l.V] == 1 }
	return len(e.Links) > 1 && alone(e.Links[0]) && !slices.ContainsFunc(e.Links[1:], alone)
}

// suspect is a row of the node table that may be something other than a node.
type suspect struct {
	node, line int
	other      string
}

var totals = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|average|mean):?$`)

func (n *nodeTable) findSuspects() {
	for v, id := range n.index.ids {
		var other string
		switch {
		case n.Verbatim:
		case table.IsMarked(id):
			other = "a comment"
		case v == len(n.lines)-1 && totals.MatchString(id):
			other = "a row of totals"
		case v == 0 && n.table.Header == nil && n.table.Width <= 2 && !isNumeral(id) && (n.label < 0 || !slices.Contains(n.labels.nodes[1:], 0)):
			other = "a header"
		}
		if other != "" {
			n.suspects = append(n.suspects, suspect{v, n.lines[v], other})
		}
	}
}

// checkUnlinkedRows passes if a link names one suspect of each kind, as it does
// where the ids are hashtags.
func (d *draft) checkUnlinkedRows() error {
	if d.suspects == nil {
		return nil
	}
	linked, cleared := make([]bool, d.Nodes), map[string]bool{}
	for _, l := range d.Links {
		linked[l.U], linked[l.V] = true, true
	}
	for _, s := range d.suspects {
		cleared[s.other] = cleared[s.other] || linked[s.node]
	}
	for _, s := range d.suspects {
		if !cleared[s.other] {
			return fmt.Errorf("line %d could be %s or the node %q, which has no links: %s", s.line, s.other, d.ID(s.node), verbatimHint)
		}
	}
	return nil
}
