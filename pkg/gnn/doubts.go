package gnn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/pyg"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// doubts are what nobody has declared about a model that another program
// trained. They stay with it, also when it is saved, and keep it off any graph
// on which the answer would matter.
type doubts struct {
	// Graph: the model may have seen directions, weights, repeats and self-loops.
	Graph bool `json:"graph,omitempty"`
	// Scaling: "normalized" may have meant PyG's NormalizeFeatures.
	Scaling bool `json:"scaling,omitempty"`
}

// after returns the doubts that known leaves.
func (d doubts) after(known Known) doubts {
	return doubts{Graph: d.Graph && !known.CleanedGraph, Scaling: d.Scaling && known.Scaling != L1}
}

func (d doubts) check(a Architecture, g *graphs.Graph) error {
	if r := recordingOf(a); r != nil {
		return r.checkGraph(g)
	}
	// A named data set is cleaned as PyG cleans it.
	if d.Graph && !g.Benchmark() {
		if changes := changesSeenBy(a, g.Cleaning()); changes != nil {
			return fmt.Errorf("%w (%s): %s; or read the graph as it was trained, with File.Directed, File.Weighted "+
				"or File.Uncleaned; or give Known.CleanedGraph if it was trained on the graph that is %s",
				ErrChangedGraph, strings.Join(changes, ", "), pyg.UseExport, g.Reading())
		}
	}
	if d.Scaling {
		if why := normalisationsDiffer(g); why != "" {
			return fmt.Errorf("%w (%s): save the features as the model took them and give Known.Scaling raw, "+
				"or give Known.Scaling l1 if each row was divided by the sum of its magnitudes", ErrTwoScalings, why)
		}
	}
	return nil
}

// changesSeenBy lists the parts of a cleaning that could change a's logits in
// PyG. All but SAGEConv and GINConv replace any self-loops with their own, and only
// GCNConv and APPNP take weights. Of a user's own layers, nothing is known.
func changesSeenBy(a Architecture, c graphs.Cleaning) (changes []string) {
	o, builtIn := OptionsOf(a)
	if o.Kind == "mlp" {
		return nil
	}
	mayHave := func(kinds ...string) bool {
		isOne := func(l Conv) bool { return slices.Contains(kinds, l.Kind) }
		return !builtIn || slices.Contains(kinds, o.Kind) || slices.ContainsFunc(o.Layers, isOne)
	}
	note := func(seen bool, count int, what string) {
		if seen && count > 0 {
			changes = append(changes, fmt.Sprint(count, " ", what))
		}
	}
	note(true, c.Mirrored, "links mirrored")
	note(true, c.Repeats, "repeats dropped")
	note(true, c.ZeroWeights, "links of weight 0 dropped") // a model that was not given the weights used them
	note(mayHave("sage", "gin"), c.SelfLoops, "self-loops dropped")
	note(mayHave("gcn", "appnp"), c.Weights, "weights ignored")
	return changes
}

// normalisationsDiffer says why Normalized is not PyG's NormalizeFeatures on g,
// or returns "". That one subtracts the least value of the whole matrix, and
// then divides each row by its sum or by 1, whichever is more.
func normalisationsDiffer(g *graphs.Graph) (why string) {
	const rounding = 1e-5 // rows that were already normalised sum to 1 only so nearly
	x := g.Features()
	hasZero := x.Stored() < x.Rows()*x.Width()
	for v := range x.Rows() {
		_, values := x.Row(v)
		var sum float64
		for _, value := range values {
			if value < 0 {
				return fmt.Sprintf("node %s has a negative feature", g.ID(v))
			}
			sum += float64(value)
			hasZero = hasZero || value == 0
		}
		if sum > 0 && sum < 1-rounding {
			return fmt.Sprintf("the features of node %s sum to less than 1", g.ID(v))
		}
	}
	if !hasZero {
		return "their least value is above 0"
	}
	return ""
}
