package pyg

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Probe is a small random graph, with PyG's answers on it.
type Probe struct {
	Nodes      int          `json:"nodes"`
	Edges      [][2]int     `json:"edges"`
	Features   [][3]float64 `json:"x"` // row, column and value, in that order
	Weights    []float32    `json:"edge_weight"`
	Attributes []float32    `json:"edge_attr"` // edge by edge
	Runs       []Run        `json:"runs"`
}

// Run is one pass of PyG over a probe.
type Run struct {
	// Mask has an explainer's factor for each of the probe's edges, or is nil.
	Mask   []float32 `json:"mask"`
	Output []float32 `json:"output"`
	// Sketches sums up recorded steps, by their numbers: for each node the sum over
	// j of cos(j) row[j], and then the largest magnitude in any row.
	Sketches map[int][]float32 `json:"sketches"`
}

// The tolerances are shares of the largest magnitude among the values. A probe's
// is wider, since random features can take a model far from what it was trained
// on, where it magnifies rounding.
const (
	probeTolerance  = 1e-3
	outputTolerance = 1e-4
)

func (n *Network) checkProbeSizes() error {
	const maxProbes, maxNodes, maxEdges = 4, 32, 128
	damaged := errors.New("the recording's probes are missing or damaged")
	if len(n.Probes) == 0 || len(n.Probes) > maxProbes {
		return damaged
	}
	for _, p := range n.Probes {
		if p.Nodes < 1 || p.Nodes > maxNodes || len(p.Edges) > maxEdges || len(p.Runs) == 0 || len(p.Runs) > 2 ||
			len(p.Attributes) < len(p.Edges)*n.Attributes {
			return damaged
		}
		for _, r := range p.Runs {
			if r.Mask != nil && len(r.Mask) != len(p.Edges) || len(r.Output) != p.Nodes*n.Logits().Width {
				return damaged
			}
		}
	}
	return nil
}

// Reading returns how the model takes a graph: as PyG does, with every edge that is listed.
func (n *Network) Reading() graphs.Reading {
	return graphs.Reading{Directed: n.Directed, Weighted: n.Weighted, Attributed: n.Attributes > 0, Uncleaned: true}
}

// Graph builds a probe's graph, which is directed even if the model's own was not.
func (n *Network) Graph(p Probe) (*graphs.Graph, error) {
	d := graphs.Data{Nodes: p.Nodes, Reading: n.Reading(), Weights: p.Weights}
	d.Reading.Directed = true
	for _, e := range p.Edges {
		d.Links = append(d.Links, graphs.Link{U: e[0], V: e[1]})
	}
	for column := range n.Attributes {
		d.Attributes = append(d.Attributes, make([]float32, len(p.Edges)))
		for e := range p.Edges {
			d.Attributes[column][e] = p.Attributes[e*n.Attributes+column]
		}
	}
	offsets, columns, values := make([]int, p.Nodes+1), []int32{}, []float32{}
	for _, entry := range p.Features {
		for row := range p.Nodes {
			if entry[0] <= float64(row) {
				offsets[row+1]++
			}
		}
		columns, values = append(columns, int32(entry[1])), append(values, float32(entry[2]))
	}
	var err error
	if d.Features, err = graphs.SparseFeatures(n.Features, offsets, columns, values); err != nil {
		return nil, err
	}
	return graphs.New(d)
}

// Output returns what the model's forward does, from the logits.
func (n *Network) Output(logits []float32) []float32 {
	return n.Ending.Apply(logits, n.Logits().Width)
}

// Agrees reports whether the logits are PyG's in a run. A
// softmax can hide much, so the logits' own sketch counts too.
func (n *Network) Agrees(r Run, logits []float32) bool {
	step := n.Logits()
	var sketch []float32
	for row := range slices.Chunk(logits, step.Width) {
		sum := float32(0)
		for j, factor := range SketchFactors(len(row)) {
			sum += factor * row[j]
		}
		sketch = append(sketch, sum)
	}
	return gap(n.Output(logits), r.Output) <= probeTolerance*scale(logits) && r.Agrees(step, sketch)
}

// SketchFactors returns cos(j) for each column j.
func SketchFactors(width int) []float32 {
	factors := make([]float32, width)
	for j := range factors {
		factors[j] = float32(math.Cos(float64(j)))
	}
	return factors
}

// Agrees reports whether a step's sketch, which has a number for each node, is
// the run's. It is true if the run has none.
func (r Run) Agrees(step Step, sketch []float32) bool {
	for _, recorded := range step.Recorded {
		if want := r.Sketches[recorded]; len(want) == len(sketch)+1 {
			sums, largest := want[:len(sketch)], want[len(sketch):]
			return gap(sketch, sums) <= probeTolerance*scale(largest)*math.Sqrt(float64(step.Width))
		}
	}
	return true
}

// Exported returns PyG's output on g, if g is the very graph that the model was exported with.
func (n *Network) Exported(g *graphs.Graph) (output []float32, found bool) {
	output, of := g.Output()
	if output == nil {
		return nil, false
	}
	// The checksum covers all the file's arrays, also one that the model does not read.
	g, err := g.ReadAs(graphs.Reading{Directed: true, Weighted: n.arrays.weight, Attributed: n.arrays.attributes})
	if err != nil {
		return nil, false
	}
	d, sum := g.Data(), n.checksum
	if n.arrays.features {
		for v := range d.Nodes {
			sum = checksum(sum, d.Features.Select([]int{v}).Dense())
		}
	}
	ends := make([]int64, 2*len(d.Links))
	var weights, attributes []float32
	for i, l := range d.Links {
		ends[i], ends[len(d.Links)+i] = int64(l.U), int64(l.V)
		if n.arrays.weight {
			weights = append(weights, d.Weights[i])
		}
		for _, column := range d.Attributes[:g.NumAttributes()] {
			attributes = append(attributes, column[i])
		}
	}
	return output, checksum(checksum(checksum(sum, ends), weights), attributes) == of
}

// CheckOutput compares PyG's output with the one that these logits give.
func (n *Network) CheckOutput(logits, want []float32) error {
	if off := gap(n.Output(logits), want); !(off <= outputTolerance*scale(logits)) {
		return fmt.Errorf("on the graph that %s was exported with, its output differs by %.2g from PyG's, "+
			"which the graph's file holds: if that file was not edited, the model does something that the recording lacks",
			n.Name, off)
	}
	return nil
}

// gap returns the largest difference. It is NaN if any value is, or if the lengths differ.
func gap(a, b []float32) (largest float64) {
	if len(a) != len(b) {
		return math.NaN()
	}
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

// scale returns the largest magnitude among the values, or 1 if that is more.
func scale(values []float32) float64 {
	return min(max(1, gap(values, make([]float32, len(values)))), math.MaxFloat32)
}
