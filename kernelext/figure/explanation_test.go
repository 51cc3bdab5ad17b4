package figure_test

import (
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// cutOff returns the dots from which no lines lead to the first.
func cutOff(s figure.Sketch, alongArrows bool) (ids []string) {
	reaches := map[int]bool{0: true}
	for range s.Lines {
		for _, l := range s.Lines {
			reaches[l.From] = reaches[l.From] || reaches[l.To]
			reaches[l.To] = reaches[l.To] || reaches[l.From] && (!l.Arrow || !alongArrows)
		}
	}
	for i, dot := range s.Dots {
		if !reaches[i] {
			ids = append(ids, dot.ID)
		}
	}
	return ids
}

func TestEveryDrawnLinkHasItsWayToTheNode(t *testing.T) {
	for _, reading := range []graphs.Reading{{}, {Uncleaned: true}, {Directed: true, Weighted: true}} {
		g := fx.Tangled(40, reading, 1)
		model, nodes := fx.Untrained(gnn.GCN{}, g), g.NodesByID()
		for explainer, onlyMessages := range map[explain.Explainer]bool{
			explain.Random{TopK: 2}: true, explain.Deletion{TopK: 2}: false, explain.Deletion{}: false,
			explain.Counterfactual{Insertions: true, Most: 2, Effort: 0.01}: false,
		} {
			masks := fx.Must(explainer.Explain(t.Context(), model, nil, device.Job{}))
			for _, mask := range masks.Nodes {
				s := fx.Must(figure.Explanation{Graph: g, Mask: mask, Method: masks.Method, Hops: 2}.Sketch())
				if lost := cutOff(s, onlyMessages); lost != nil {
					t.Errorf("%v, %v, node %d: %v have no way to it", reading, explainer, mask.Node, lost)
				}
				for _, l := range s.Lines {
					u, v := nodes[s.Dots[l.From].ID], nodes[s.Dots[l.To].ID]
					if _, inMask := mask.Links(g)[g.Link(u, v)]; !inMask && !g.Linked(u, v) || l.Arrow != g.Directed() {
						t.Errorf("%v, %v, node %d: the graph has no such line as %+v from %d to %d", reading, explainer, mask.Node, l, u, v)
					}
				}
			}
		}
	}
}

func TestAnExplanationSaysWhatItsLinesMean(t *testing.T) {
	g := fx.Must(graphs.New(graphs.Data{
		Nodes: 5, Labels: []int{0, 1, 0, 1, 0}, Classes: []string{"red", "blue"}, Links: []graphs.Link{{V: 1}, {U: 1, V: 2}, {V: 3}},
	}))
	far, near, absent := explain.Edge{Source: 2, Target: 1, Weight: 1}, explain.Edge{Source: 3, Weight: -0.004}, explain.Edge{Source: 4, Weight: 1}
	search := func(s explain.Search, edges ...explain.Edge) explain.Mask {
		return explain.Mask{ByLink: true, Search: &s, Edges: edges}
	}
	for want, mask := range map[string]explain.Mask{
		"its way to the node|weight 0.9":                   {Edges: []explain.Edge{far}},
		"+1.00|-0.004|for the class|against it|its way to": {ByLink: true, Edges: []explain.Edge{far, near}},
		"from class red to class blue|(proved minimal)|deleted|inserted": search(
			explain.Search{Finding: explain.Found, Proved: true, Then: explain.Answer{Predicted: 1}}, far, absent),
		"(not proved minimal)":                  search(explain.Search{Finding: explain.Found, Then: explain.Answer{Predicted: 1}}, far),
		"(its features decide)|some other link": search(explain.Search{Finding: explain.FeaturesDecide}),
		"(none found)":                          search(explain.Search{Finding: explain.NoneFound}),
	} {
		written := strings.Join(texts(t, fx.Must(encode("svg", figure.Explanation{Graph: g, Mask: mask}))), "\n")
		for piece := range strings.SplitSeq(want, "|") {
			if !strings.Contains(written, piece) {
				t.Errorf("the picture of %+v lacks %q", mask, piece)
			}
		}
	}
}

func TestADeletionThatIsNotDrawnIsNotShownAsKept(t *testing.T) {
	g := fx.Must(graphs.New(graphs.Data{Nodes: 4, Labels: []int{0, 1, 0, 1}, Links: []graphs.Link{{V: 1}, {V: 2}, {V: 3}}}))
	mask := explain.Mask{ByLink: true, Edges: []explain.Edge{{Source: 1, Weight: 1}, {Source: 2, Weight: 1}}}
	mask.Search = &explain.Search{Finding: explain.Found, Then: explain.Answer{Predicted: 1}}
	s := fx.Must(figure.Explanation{Graph: g, Mask: mask, Most: 1}.Sketch())
	if len(s.Dots) != 3 || slices.ContainsFunc(s.Dots, func(d figure.Dot) bool { return d.ID == "2" }) || !strings.Contains(s.Title, "1 of the 2 links found") {
		t.Errorf("got %+v", s)
	}
}
