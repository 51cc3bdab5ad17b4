package graphs_test

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// entry is an edge in a plain list, against which a graph is checked.
type entry struct {
	source, target    int
	weight, attribute float32
}

func entriesOf(g *graphs.Graph) (entries []entry) {
	for id, e := range g.Edges() {
		entries = append(entries, entry{e.Source, e.Target, g.Weight(id), g.AppendAttributes(nil, id)[0]})
	}
	return entries
}

func byEnds(entries []entry) []entry {
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(a.target-b.target, a.source-b.source) })
	return entries
}

func drawUncleaned(t *rapid.T) (d graphs.Data, want []entry) {
	d = graphs.Data{Nodes: rapid.IntRange(2, 7).Draw(t, "nodes"), Weights: []float32{}, Attributes: [][]float32{{}}}
	d.Reading = graphs.Reading{Directed: rapid.Bool().Draw(t, "directed"), Weighted: true, Attributed: true}
	d.Links = drawLinks(t, d.Nodes)
	for i, l := range d.Links {
		weight, attribute := float32(i), float32(-2*i)
		d.Weights, d.Attributes[0] = append(d.Weights, weight), append(d.Attributes[0], attribute)
		want = append(want, entry{l.U, l.V, weight, attribute})
		if !d.Reading.Directed && !slices.Contains(d.Links, graphs.Link{U: l.V, V: l.U}) {
			want = append(want, entry{l.V, l.U, weight, attribute})
		}
	}
	return d, byEnds(want)
}

func TestAnUncleanedGraphKeepsEveryEntry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, want := drawUncleaned(t)
		g := fx.Must(graphs.New(d))
		if got := entriesOf(g); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		links, out := map[graphs.Link]bool{}, make([][]int, d.Nodes)
		for id, e := range g.Edges() {
			if g.EdgeID(e) != id || g.IsSelfLoop(id) != (e.Source == e.Target) || d.Weights[g.Listed(id)] != want[id].weight {
				t.Fatalf("edge %d, %v, is wrong", id, e)
			}
			if out[e.Source] = append(out[e.Source], e.Target); e.Source != e.Target {
				links[g.Link(e.Source, e.Target)] = true
			}
		}
		listed := slices.Collect(g.Links())
		if len(listed) != len(links) || g.NumLinks() != len(links) || !slices.IsSortedFunc(listed, graphs.Link.Compare) {
			t.Fatalf("got the links %v, want %v", listed, links)
		}
		for v, targets := range out {
			if !slices.Equal(g.Out(v), targets) {
				t.Fatalf("node %d leads to %v, not %v", v, g.Out(v), targets)
			}
		}

		reading := d.Reading
		d.Reading = graphs.Reading{}
		cleaned := fx.Must(graphs.New(d))
		if fx.Must(cleaned.ReadAs(reading)).Checksum() != g.Checksum() ||
			fx.Must(g.ReadAs(graphs.Reading{})).Checksum() != cleaned.Checksum() ||
			fx.Must(graphs.New(g.Data())).Checksum() != g.Checksum() {
			t.Fatal("reading the list again gives another graph")
		}
	})
}

func TestFlipsAgreeWithEditingTheList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, want := drawUncleaned(t)
		g := fx.Must(graphs.New(d))
		pairs := slices.Collect(fx.Must(graphs.New(graphs.Data{Nodes: d.Nodes, Links: drawLinks(t, d.Nodes),
			Reading: graphs.Reading{Directed: g.Directed()}})).Links())
		flips := g.Toggle(pairs)
		want = slices.DeleteFunc(want, func(e entry) bool { return slices.Contains(flips.Delete, g.Link(e.source, e.target)) })
		inserted := entry{weight: 1}
		if n := len(d.Links); n > 0 { // the weights ascend and the attributes descend
			inserted = entry{weight: float32(max(1, 1+(n-2)/2)), attribute: d.Attributes[0][n/2]} // the first weighs 0
		}
		for _, l := range flips.Insert {
			if want = append(want, entry{l.U, l.V, inserted.weight, inserted.attribute}); !g.Directed() {
				want = append(want, entry{l.V, l.U, inserted.weight, inserted.attribute})
			}
		}
		edited, draft := fx.Must(g.Apply(flips)), g.Draft()
		if got := entriesOf(edited); !slices.Equal(got, byEnds(want)) || len(g.EdgesAfter(flips)) != len(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		for _, same := range []*graphs.Graph{edited, g} { // the second toggle undoes the first
			draft.Toggle(pairs)
			for v := range d.Nodes {
				if !slices.Equal(draft.Neighbours(v), same.Neighbours(v)) || !slices.Equal(draft.Out(v), same.Out(v)) {
					t.Fatalf("the draft is wrong at node %d", v)
				}
			}
		}
	})
}
