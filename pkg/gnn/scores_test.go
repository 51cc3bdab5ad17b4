package gnn_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func withLabels(labels []int) *graphs.Graph {
	return fx.Must(graphs.New(graphs.Data{Nodes: len(labels), Labels: labels, Classes: []string{"safe", "mine"}}))
}

func ExampleScore() {
	g := withLabels([]int{0, 0, 0, 0, 1})
	s := gnn.Score([]int{0, 0, 0, 0, 0}, g, g.Nodes())
	fmt.Println(s.MCR, s.BalancedError, s.MajorityMCR)
	fmt.Println(s.Verdict())
	// Output:
	// 20 50 20
	// The model is no better than always answering the majority class, "safe": it predicts one class, "safe", for every node.
}

// The answers come from a confusion matrix, and from counting pairs.
func TestScoresMatchBruteForce(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		labels := append([]int{0, 1}, rapid.SliceOfN(rapid.IntRange(graphs.Unlabelled, 1), 0, 20).Draw(r, "labels")...)
		p := &gnn.Prediction{Classes: 2}
		for range 2 * len(labels) {
			p.Logits = append(p.Logits, float32(rapid.IntRange(-2, 2).Draw(r, "logit"))) // with many ties
		}
		lead := func(v int) float64 { return float64(p.Logits[2*v+1] - p.Logits[2*v]) }
		var confusion [2][2]float64
		var wins float64
		for u, truth := range labels {
			if truth != graphs.Unlabelled {
				confusion[truth][map[bool]int{true: 1}[lead(u) > 0]]++
			}
			for v := range labels {
				if truth == 1 && labels[v] == 0 {
					wins += (1 + max(-1, min(1, lead(u)-lead(v)))) / 2
				}
			}
		}
		safe, mines := confusion[0][0]+confusion[0][1], confusion[1][0]+confusion[1][1]
		alarms, misses := 100*confusion[0][1], 100*confusion[1][0]
		g := withLabels(labels)
		s := p.Scores(g, g.Nodes())
		got := []float64{s.Classes[0].Error, s.Classes[1].Error, s.MCR, s.BalancedError, s.MajorityMCR, s.AUC}
		want := []float64{
			alarms / safe, misses / mines, (alarms + misses) / (safe + mines), (alarms/safe + misses/mines) / 2,
			100 * min(safe, mines) / (safe + mines), wins / (safe * mines),
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestOnlyAUselessModelGetsAVerdict(t *testing.T) {
	const safe, mines = 400, 100
	g := withLabels(slices.Concat(make([]int, safe), slices.Repeat([]int{1}, mines)))
	for _, c := range []struct {
		name          string
		alarms, found int
		verdict       string
	}{
		{"always the majority", 0, 0, `one class, "safe"`},
		{"always the rare class", safe, mines, `one class, "mine"`},
		{"one mine in a hundred", 0, 1, "19.8% against 20.0%"},
		{"a coin", safe / 2, mines / 2, "50.0% against 50.0%"},
		{"class weights, at a higher MCR than the majority's", 120, 80, ""},
		{"a good one", 5, 90, ""},
	} {
		predicted := make([]int, safe+mines)
		for v := safe - c.alarms; v < safe+c.found; v++ {
			predicted[v] = 1
		}
		got := gnn.Score(predicted, g, g.Nodes()).Verdict()
		if !strings.Contains(got, c.verdict) || (got == "") != (c.verdict == "") {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestScoresWithoutEnoughLabels(t *testing.T) {
	g := withLabels([]int{graphs.Unlabelled, graphs.Unlabelled, 0})
	varied := &gnn.Prediction{Classes: 2, Logits: []float32{0, 1, 1, 0, 1, 0}}
	if s := varied.Scores(g, []int{0, 1}); !math.IsNaN(s.MCR) || !math.IsNaN(s.BalancedError) || s.Verdict() != "" {
		t.Errorf("without labels: %+v", s)
	}
	if s := varied.Scores(g, g.Nodes()); s.MCR != 0 || !math.IsNaN(s.AUC) || s.Verdict() != "" {
		t.Errorf("with one class: %+v", s)
	}
	if verdict := gnn.Score([]int{1, 1, 1}, g, []int{0, 1}).Verdict(); !strings.Contains(verdict, `"mine"`) {
		t.Errorf("one class everywhere, without labels: %q", verdict)
	}
}
