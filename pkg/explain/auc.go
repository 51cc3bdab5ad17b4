package explain

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// AUC is the area under the ROC curve: the chance that an edge of a node's motif
// weighs more than another edge of its receptive field. A tie counts half.
type AUC struct {
	// Pooled has the edges of all the nodes in one ranking, so it also asks that
	// weights mean the same from node to node.
	Pooled float64
	// PerNode is the mean of the nodes' own areas, over those whose field has
	// edges of both kinds. It is NaN if none has.
	PerNode float64
}

// MotifAUC judges the masks of the nodes that are in a motif, given as its links.
// On a directed graph these have their directions. An edge that a mask leaves out
// has the weight 0.
func MotifAUC(model *gnn.Binding, masks *Masks, motifs [][]graphs.Link) (AUC, error) {
	if err := checkMasks(model, masks); err != nil {
		return AUC{}, err
	}
	motifOf, err := motifsByNode(model.Graph(), motifs)
	if err != nil {
		return AUC{}, err
	}
	var (
		r     = newReach(model)
		all   ranked
		areas []float64
	)
	for _, mask := range masks.Nodes {
		motif := motifOf[mask.Node]
		if motif == nil {
			continue
		}
		own, weights := ranked{}, mask.weights(r.graph)
		for _, end := range r.ends(mask.Node) {
			for _, e := range r.graph.EdgesInto(end) {
				own.weights = append(own.weights, float64(weights[e]))
				own.right = append(own.right, motif[r.graph.Link(e.Source, e.Target)])
			}
		}
		if own.mixed() {
			areas = append(areas, own.area())
		}
		all.weights, all.right = append(all.weights, own.weights...), append(all.right, own.right...)
	}
	if !all.mixed() {
		return AUC{}, errors.New("explain: an AUC needs masks of nodes in the motifs, " +
			"with edges both in and outside them in reach")
	}
	return AUC{all.area(), stat.Mean(areas, nil)}, nil
}

// motifsByNode returns the set of links of each node's motif, or nil.
func motifsByNode(g *graphs.Graph, motifs [][]graphs.Link) ([]map[graphs.Link]bool, error) {
	motifOf := make([]map[graphs.Link]bool, g.NumNodes())
	for i, motif := range motifs {
		links := map[graphs.Link]bool{}
		for _, l := range motif {
			if l = g.Link(l.U, l.V); l.V < 0 || l.V >= g.NumNodes() || !g.Linked(l.U, l.V) {
				return nil, fmt.Errorf("explain: motif %d has the link %d-%d, which the graph lacks", i, l.U, l.V)
			}
			links[l] = true
		}
		for _, v := range MotifNodes(motif) {
			if motifOf[v] != nil {
				return nil, fmt.Errorf("explain: node %s is in two motifs", g.ID(v))
			}
			motifOf[v] = links
		}
	}
	return motifOf, nil
}

// MotifNodes returns the ends of the motifs' links, in ascending order.
func MotifNodes(motifs ...[]graphs.Link) (nodes []int) {
	for _, l := range slices.Concat(motifs...) {
		nodes = append(nodes, l.U, l.V)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// ranked is some edges' weights, and whether each belongs in the explanation.
type ranked struct {
	weights []float64
	right   []bool
}

func (r ranked) mixed() bool {
	return slices.Contains(r.right, true) && slices.Contains(r.right, false)
}

func (r ranked) area() float64 { return gnn.AUC(r.weights, r.right) }
