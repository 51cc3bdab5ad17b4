package figure

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Explanation draws one node's mask, and in grey the shortest way from each edge to that node.
//
// A mask of edges has arrows, darker for more weight. A mask of links has those for its class
// and those against, with their weights written on them. A counterfactual has its deletions and insertions.
type Explanation struct {
	Graph *graphs.Graph
	Mask  explain.Mask
	// Most is the number of edges drawn, the heaviest first. The default is 40, or 16 for the links of a search.
	// Where links count for and against, it is the number on each side, and the default is explain.AccountLinks.
	Most int
	// Title, if set, is a line above the one that names the node and its class.
	Title string

	// The rest may be left out. answers.Pictures fills it in.

	// Method is that of the Masks. It tells a subgraph from a counterfactual.
	Method string
	// Predicted is the model's class for the node. The default is the class explained.
	Predicted *int
	// Hops is the model's, and so the longest way that a message can take. The default is 16.
	Hops int
}

func (e Explanation) panels(k *key) ([]panel, error) {
	n, err := e.network()
	if err != nil {
		return nil, err
	}
	const mostLetters = 40
	n.Title = e.title(func(name string) string { return k.brief(name, mostLetters) })
	return n.panel(k, false), nil
}

// network returns what is drawn. Its node 0 is the explained one.
func (e Explanation) network() (n Network, err error) {
	if e.Graph == nil || e.Most < 0 || e.Most >= MaxNetworkNodes/2 {
		return n, errors.New("figure: an Explanation needs a graph, and draws fewer than 100 edges")
	}
	n = Network{Ringed: []int{0}, Ring: "explained node"}
	part, strokes := excerpt{nodes: []int{e.Mask.Node}}, e.strokes()
	var drawn []graphs.Link
	for _, s := range strokes {
		drawn = append(drawn, s.Link)
	}
	if !e.Mask.ByLink {
		for _, edge := range first(e.Mask.Edges, e.most()) {
			drawn = append(drawn, endsOf(edge))
			l := part.link(int(edge.Source), int(edge.Target))
			n.Arrows = append(n.Arrows, explain.Edge{Source: int32(l.U), Target: int32(l.V), Weight: edge.Weight})
		}
	}
	directed := e.Graph.Directed() || !e.Mask.ByLink
	for _, l := range connect(e.Graph, e.Mask.Node, drawn, directed, cmp.Or(e.Hops, 16)) {
		strokes, drawn = append(strokes, stroke{Link: l, role: route}), append(drawn, l)
	}
	for _, s := range append(strokes, e.otherLinks(drawn)...) {
		s.Link, s.arrow = part.link(s.U, s.V), directed
		n.strokes = append(n.strokes, s)
	}
	n.Graph, err = part.of(e.Graph)
	return n, err
}

// strokes returns the links of a mask that is ByLink.
func (e Explanation) strokes() (strokes []stroke) {
	switch {
	case !e.Mask.ByLink:
		return nil
	case e.Mask.Search == nil:
		return weighed(slices.Concat(first(e.Mask.For(), e.most()), first(e.Mask.Against(), e.most())))
	}
	isCounterfactual := e.isCounterfactual()
	for _, edge := range first(e.Mask.Edges, e.most()) {
		s := stroke{Link: endsOf(edge), role: found}
		if e.isInsertion(edge) {
			s.role = inserted
		} else if isCounterfactual {
			s.role = deleted
		}
		strokes = append(strokes, s)
	}
	return strokes
}

// otherLinks returns a few more of the node's own links, where the mask's alone would not show
// what the node is left with: in a counterfactual, and in a mask without links.
func (e Explanation) otherLinks(drawn []graphs.Link) (strokes []stroke) {
	const most = 8
	if !e.Mask.ByLink || len(drawn) > 0 && !e.isCounterfactual() {
		return nil
	}
	g, v := e.Graph, e.Mask.Node
	inMask := e.Mask.Links(g) // with those of a long counterfactual that are not drawn
	for _, u := range slices.Compact(slices.Clone(g.Neighbours(v))) {
		_, isInMask := inMask[g.Link(u, v)]
		isDrawn := slices.ContainsFunc(drawn, func(l graphs.Link) bool { return g.Link(l.U, l.V) == g.Link(u, v) })
		if u != v && !isInMask && !isDrawn {
			strokes = append(strokes, stroke{Link: graphs.Link{U: u, V: v}, role: other})
		}
		if len(strokes) == most {
			break
		}
	}
	return strokes
}

// most is Most with its default.
func (e Explanation) most() int {
	switch {
	case !e.Mask.ByLink:
		return cmp.Or(e.Most, 40)
	case e.Mask.Search != nil:
		return cmp.Or(e.Most, 16)
	}
	return cmp.Or(e.Most, explain.AccountLinks)
}

func (e Explanation) isInsertion(edge explain.Edge) bool {
	return !e.Graph.Linked(int(edge.Source), int(edge.Target))
}

// isCounterfactual goes by the Method, or else by what no subgraph does: lose the class, or add a link.
func (e Explanation) isCounterfactual() bool {
	s := e.Mask.Search
	return s != nil && (e.Method == explain.Counterfactual{}.String() ||
		s.Finding == explain.Found && s.Then.Predicted != e.Mask.Class || slices.ContainsFunc(e.Mask.Edges, e.isInsertion))
}

func first(edges []explain.Edge, most int) []explain.Edge { return edges[:min(most, len(edges))] }

func endsOf(e explain.Edge) graphs.Link { return graphs.Link{U: int(e.Source), V: int(e.Target)} }
