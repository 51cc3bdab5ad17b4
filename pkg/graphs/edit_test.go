package graphs_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func ExampleGraph_Edited() {
	features, _ := graphs.DenseFeatures([][]float32{{1, 0}, {0, 1}})
	g, _ := graphs.New(graphs.Data{Nodes: 2, IDs: []string{"Ada", "Bo"}, Features: features})
	spy, _ := graphs.DenseFeatures([][]float32{{5, 5}})
	edited, _ := g.Edited(graphs.Edit{
		Injected: &graphs.Injection{Features: spy},
		Insert:   []graphs.Link{{U: 2, V: 0}},
		Features: []graphs.Change{{Node: 1, Feature: 0, Value: 3}},
	})
	fmt.Println(edited.ID(edited.Neighbours(0)[0]), edited.Features().Dense())
	// Output: injected 1 [1 0 3 1 5 5]
}

func TestAnEditAgreesWithEditingDenseMatrices(t *testing.T) {
	const width = 3
	value := rapid.SampledFrom([]float32{0, 1, -2.5})
	rapid.Check(t, func(t *rapid.T) {
		old, added := rapid.IntRange(1, 5).Draw(t, "nodes"), rapid.IntRange(0, 2).Draw(t, "added")
		n := old + added
		x := rapid.SliceOfN(rapid.SliceOfN(value, width, width), n, n).Draw(t, "x")
		d := graphs.Data{Nodes: old, Links: drawLinks(t, old), Features: fx.Must(graphs.DenseFeatures(x[:old]))}
		d.Reading.Directed = rapid.Bool().Draw(t, "directed")
		g := fx.Must(graphs.New(d))
		before, linked := g.Checksum(), map[[2]int]bool{}
		for _, e := range g.Edges() {
			linked[[2]int{e.Source, e.Target}] = true
		}

		var edit graphs.Edit
		if added > 0 {
			edit.Injected = &graphs.Injection{Features: fx.Must(graphs.DenseFeatures(x[old:]))}
		}
		for _, cell := range rapid.SliceOfDistinct(rapid.IntRange(0, n*width-1), rapid.ID).Draw(t, "cells") {
			c := graphs.Change{Node: cell / width, Feature: cell % width, Value: value.Draw(t, "value")}
			edit.Features, x[c.Node][c.Feature] = append(edit.Features, c), c.Value
		}
		for l := range fx.Must(graphs.New(graphs.Data{Nodes: n, Links: drawLinks(t, n), Reading: d.Reading})).Links() {
			was := linked[[2]int{l.U, l.V}]
			if was {
				edit.Delete = append(edit.Delete, l)
			} else {
				edit.Insert = append(edit.Insert, l)
			}
			if linked[[2]int{l.U, l.V}] = !was; !g.Directed() {
				linked[[2]int{l.V, l.U}] = !was
			}
		}

		edited := fx.Must(g.Edited(edit))
		if got := edited.Features().Dense(); !slices.Equal(got, slices.Concat(x...)) || len(edited.Labels()) != n || g.Checksum() != before {
			t.Fatalf("got the features %v, want %v", got, x)
		}
		for pair := range n * n {
			if u, v := pair/n, pair%n; edited.Linked(u, v) != linked[[2]int{u, v}] {
				t.Fatalf("the pair %d, %d is wrong", u, v)
			}
		}
	})
}

func TestAnImpossibleEditIsRefused(t *testing.T) {
	g := fx.Must(graphs.New(graphs.Data{Nodes: 2, IDs: []string{"a", "b"}}))
	row, narrow := fx.Must(graphs.DenseFeatures([][]float32{{1, 2}})), fx.Must(graphs.DenseFeatures([][]float32{{1}}))
	for cause, edit := range map[string]graphs.Edit{
		"no feature 2 of node 0": {Features: []graphs.Change{{Feature: 2}}},
		"changed twice":          {Features: []graphs.Change{{Value: 1}, {Node: 1}, {Value: 2}}},
		"cannot be NaN":          {Features: []graphs.Change{{Value: float32(math.NaN())}}},
		"the graph's 2 features": {Injected: &graphs.Injection{Features: narrow}},
		`have the id "b"`:        {Injected: &graphs.Injection{Features: row, IDs: []string{"b"}}},
		"4 ids for 3 nodes":      {Injected: &graphs.Injection{Features: row, IDs: []string{"c", "d"}}},
		"outside 0 to 2":         {Injected: &graphs.Injection{Features: row}, Insert: []graphs.Link{{V: 3}}},
	} {
		_, err := g.Edited(edit)
		fx.Fails(t, err, cause)
	}
}
