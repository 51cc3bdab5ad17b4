package gnn

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// names are those of the classes, the features and the edges' columns that a model was trained
// with. Another program's weights have none.
type names struct {
	ClassNames   []string       `json:"class_names,omitempty"`
	FeatureNames []string       `json:"feature_names,omitempty"`
	Edges        graphs.Columns `json:"edge_columns,omitzero"`
}

func namesIn(g *graphs.Graph) names { return names{g.Classes(), g.FeatureNames(), g.Columns()} }

// inModelsReading returns g as the model's graph was read, with the model's edge attributes in its order.
func (m *Model) inModelsReading(g *graphs.Graph) (*graphs.Graph, error) {
	asked := g.Reading()
	g, err := g.ReadWith(m.shape.Reading, m.names.Edges)
	switch {
	case err != nil:
		return nil, fmt.Errorf("gnn: the model was trained on a graph that is %s: %w", m.shape.Reading, err)
	case g.NumAttributes() != m.shape.Attributes:
		return nil, fmt.Errorf("gnn: the model takes %d edge attributes, but the graph has %d",
			m.shape.Attributes, g.NumAttributes())
	case recordingOf(m.architecture) != nil && asked.Cleans() && losesDirections(g):
		return nil, fmt.Errorf("gnn: the model was exported on an undirected graph, so %d one-way edges of this one "+
			"would be mirrored, which PyG does not do: export it with this graph, or give File.Uncleaned to mirror them",
			g.Cleaning().Mirrored)
	}
	return g, nil
}

// inModelsClasses returns g with the model's classes, in the model's order.
func (m *Model) inModelsClasses(g *graphs.Graph) (*graphs.Graph, error) {
	// A class that was saved without a name goes by its number.
	trained := slices.Concat(m.names.ClassNames, numerals(m.shape.Classes)[len(m.names.ClassNames):])
	given, nameless := g.Classes(), m.names.ClassNames == nil
	switch {
	case slices.Equal(given, trained):
		return g, nil
	case len(given) <= m.shape.Classes && isCount(given) && (isCount(trained) || !slices.ContainsFunc(trained, isNumber)):
		// The graph's labels, if it has any, are the numbers of the model's classes.
		return g.WithClassNames(trained), nil
	case len(given) == m.shape.Classes && (nameless || isCount(trained) && !slices.ContainsFunc(given, isNumber)):
		// The model has only numbers, and the graph has a name for each.
		return g, nil
	case nameless && len(given) > m.shape.Classes:
		return nil, fmt.Errorf("gnn: the model has %d classes, but the graph has %d", m.shape.Classes, len(given))
	case nameless && given[0] != "0": // so the labels may be names, or be counted from 1
		return nil, fmt.Errorf("gnn: the model has %d classes and the graph %d, so it is not known which of them %q is: "+
			"label a node of each class", m.shape.Classes, len(given), given[0])
	}
	spelt := slices.Clone(trained) // as the graph spells them
	for class, place := range placesIn(given, trained) {
		if place >= 0 {
			spelt[class] = given[place]
		}
	}
	aligned, err := g.InClasses(spelt)
	if err != nil {
		return nil, fmt.Errorf("gnn: the graph's classes are not the model's: %w", err)
	}
	return aligned.WithClassNames(trained), nil
}

// inModelsFeatures returns g with the model's features, in the model's order.
// Where the names tell nothing, since a side has none or all have changed, the
// graph's order holds.
func (m *Model) inModelsFeatures(g *graphs.Graph) (*graphs.Graph, error) {
	trained := m.names.FeatureNames
	if trained != nil && slices.Equal(trained, g.FeatureNames()) {
		return g, nil
	}
	places := placesIn(g.FeatureNames(), trained)
	if len(trained) == g.NumNodes() && g.FeatureNames() != nil && slices.Max(places) < 0 {
		// A model that was trained without features has one for each node, named by its id.
		bare := g.WithoutFeatures()
		if ofNodes := placesIn(bare.FeatureNames(), trained); slices.Min(ofNodes) >= 0 {
			g, places = bare, ofNodes
		}
	}
	missing := missingFeatures(trained, g.FeatureNames(), places)
	switch width := g.Features().Width(); {
	case len(missing) == len(trained) && width == m.shape.Features:
		return g, nil
	case len(missing) == len(trained):
		return nil, fmt.Errorf("gnn: the model takes %d features, but the graph has %d; "+
			"a table's are chosen by File.FeatureColumns or File.IgnoreColumns", m.shape.Features, width)
	case len(missing) > 0:
		return nil, fmt.Errorf("gnn: the model was trained with the feature %q, which the graph lacks", missing[0])
	}
	return g.SelectFeatures(places, trained), nil
}

// missingFeatures lists the trained features that have no place among the given
// ones. A one-hot feature such as "soil=clay" is not missing, but 0, if the
// graph has other soils.
func missingFeatures(trained, given []string, places []int) (missing []string) {
	oneHot := map[string]bool{}
	for _, name := range given {
		if column, _, found := strings.Cut(name, "="); found && column != "" {
			oneHot[column] = true
		}
	}
	for i, name := range trained {
		if column, _, found := strings.Cut(name, "="); places[i] < 0 && (!found || !oneHot[column]) {
			missing = append(missing, name)
		}
	}
	return missing
}

// placesIn returns where each wanted name is in list, or -1. Letter case counts
// only where it tells two names apart.
func placesIn(list, wanted []string) []int {
	exact, folded := map[string]int{}, map[string]int{}
	for i, name := range list {
		exact[name] = i
	}
	isWanted := map[string]bool{}
	for _, name := range wanted {
		isWanted[name] = true
	}
	for i, name := range list {
		if !isWanted[name] {
			folded[strings.ToLower(name)] = i
		}
	}
	places := slices.Repeat([]int{-1}, len(wanted))
	for i, name := range wanted {
		if place, found := exact[name]; found {
			places[i] = place
		} else if place, found := folded[strings.ToLower(name)]; found {
			places[i] = place
		}
	}
	return places
}

// numerals returns "0", "1" and so on.
func numerals(n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = strconv.Itoa(i)
	}
	return list
}

// isCount reports whether the names are just their own places.
func isCount(names []string) bool { return slices.Equal(names, numerals(len(names))) }

func isNumber(name string) bool {
	_, err := strconv.ParseFloat(name, 64)
	return err == nil
}
