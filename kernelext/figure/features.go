package figure

import (
	"cmp"
	"fmt"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// barLetters leaves the bars room beside a long name.
const barLetters = 20

// Features draws the heaviest weights of one node's feature mask, as bars.
type Features struct {
	Graph *graphs.Graph
	Mask  explain.Mask
	// Names, if set, names each feature. The default is the graph's names, or else numbers.
	Names []string
	// Most is the number of bars. The default is 10.
	Most int
}

func (f Features) panels(k *key) ([]panel, error) {
	const mostBars = 20
	if f.Graph != nil && f.Names == nil {
		f.Names = f.Graph.FeatureNames()
	}
	switch {
	case f.Graph == nil || f.Most < 0 || f.Most > mostBars:
		return nil, fmt.Errorf("figure: Features needs a graph, and draws %d bars at most", mostBars)
	case f.Names != nil && len(f.Names) != f.Graph.Features().Width():
		return nil, fmt.Errorf("figure: %d names for %d features", len(f.Names), f.Graph.Features().Width())
	}
	title := "Node " + k.brief(f.Graph.ID(f.Mask.Node), barLetters)
	if len(f.Mask.Features) == 0 {
		if own, _ := f.Graph.Features().Row(f.Mask.Node); len(own) == 0 {
			return emptyPanel(title, "no feature has a weight"), nil
		}
		return nil, fmt.Errorf("figure: the mask of node %s has no features: set the explainer's Features, "+
			"as in explain.GNNExplainer{Features: gnn.PerFeature}", f.Graph.ID(f.Mask.Node))
	}
	top := f.Mask.Features[:min(cmp.Or(f.Most, 10), len(f.Mask.Features))]
	p := NewPlot(fmt.Sprintf("%s: top %d of %d", title, len(top), len(f.Mask.Features)), "weight", "")
	var ticks plot.ConstantTicks
	for i, feature := range top {
		node, column := int(feature.Node), int(feature.Feature)
		if min(node, column) < gnn.All || node >= f.Graph.NumNodes() || column >= f.Graph.Features().Width() {
			return nil, fmt.Errorf("figure: this is not a mask of this graph, which has no feature %d of node %d",
				column, node)
		}
		const half = 0.35
		y, weight := -float64(i), float64(feature.Weight)
		if err := addRectangle(p, plotter.XY{Y: y - half}, plotter.XY{X: weight, Y: y + half}, 0); err != nil {
			return nil, fmt.Errorf("figure: %s: %w", f.name(feature, k), err)
		}
		ticks = append(ticks, plot.Tick{Value: y, Label: f.name(feature, k)})
	}
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max, p.X.Min, p.X.Max = ticks, 0.5-float64(len(top)), 0.5, 0, 1
	return []panel{{Plot: p}}, nil
}

func (f Features) name(feature explain.Feature, k *key) string {
	node := func() string { return "node " + k.brief(f.Graph.ID(int(feature.Node)), barLetters) }
	if feature.Feature == gnn.All {
		return node()
	}
	name := "feature " + strconv.Itoa(int(feature.Feature))
	if f.Names != nil {
		name = k.brief(f.Names[feature.Feature], barLetters)
	}
	if feature.Node == gnn.All {
		return name
	}
	return name + " of " + node()
}
