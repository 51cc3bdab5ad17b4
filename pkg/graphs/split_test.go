package graphs_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestASplitIsStratifiedAndFollowsTheIDs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := graphs.Data{Labels: rapid.SliceOfN(rapid.IntRange(graphs.Unlabelled, 2), 1, 80).Draw(t, "labels")}
		backwards := graphs.Data{}
		for v, label := range slices.Backward(d.Labels) {
			backwards.Labels, backwards.IDs = append(backwards.Labels, label), append(backwards.IDs, strconv.Itoa(v))
		}
		s := d.StratifiedSplit(1)
		for _, v := range backwards.StratifiedSplit(1).Test {
			if !slices.Contains(s.Test, len(d.Labels)-1-v) {
				t.Fatalf("the order of the nodes changed the split")
			}
		}
		var counts [4][4]float64 // by label, of each part and of all
		for part, nodes := range [][]int{s.Train, s.Val, s.Test} {
			for _, v := range nodes {
				counts[d.Labels[v]+1][part]++
			}
		}
		for _, label := range d.Labels {
			counts[label+1][3]++
		}
		for _, c := range counts[1:] {
			if c[0]+c[1]+c[2] != c[3] || c[0] < min(c[3], 1) || math.Abs(c[1]-c[3]/5) >= 1 || math.Abs(c[2]-c[3]/5) >= 1 || counts[0][0] > 0 {
				t.Fatalf("got the counts %v", counts)
			}
		}
	})
	if d := (graphs.Data{Labels: make([]int, 50)}); reflect.DeepEqual(d.StratifiedSplit(1), d.StratifiedSplit(2)) {
		t.Error("two seeds gave one split")
	}
}

func ExampleGraph_LargestComponent() {
	g := fx.Must(graphs.New(graphs.Data{
		Nodes: 6, Links: []graphs.Link{{U: 0, V: 2}, {U: 5, V: 1}, {U: 5, V: 3}},
		Labels: []int{0, 1, 0, 0, 1, 1}, Split: graphs.Split{Train: []int{0, 5}, Test: []int{3, 4}},
	})).LargestComponent()
	d := g.Data()
	fmt.Println(d.IDs, d.Links, d.Labels, d.Split, d.Features.Width())
	fmt.Println(g.Notes()[0])
	// Output:
	// [1 3 5] [{0 2} {1 2}] [1 0 1] {[2] [] [1]} 3
	// the largest component is kept: 3 of 6 nodes
}
