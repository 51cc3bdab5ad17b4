package graphs

import (
	"slices"
	"strings"
)

// Columns names the columns of a file that the edges' data was taken from, so that
// a model can find them again. An empty field stands for what the file itself
// offers as such, like PyG's edge_weight and edge_attr.
type Columns struct {
	// Source and Target are those of a directed edge list's ends.
	Source string `json:"source,omitempty"`
	Target string `json:"target,omitempty"`

	Weight     string   `json:"weight,omitempty"`
	Attributes []string `json:"attributes,omitempty"`
}

// Spare is what else a file says about each of a graph's links. It is parsed only
// when a reading asks for it. Each column has a number for each of Data.Links.
type Spare interface {
	// Has reports whether the file has a column of that name.
	Has(name string) bool
	// Weights returns the named column, or for "" the file's own weights. It returns
	// nil if those are the ones in Data.Weights.
	Weights(name string) ([]float32, error)
	// Attributes returns the named columns, or for nil the file's own, which have no
	// names. One column of words can give several attributes.
	Attributes(wanted []string) (names []string, columns [][]float32, _ error)
	// Notes say which of the columns are used, and which are not.
	Notes(r Reading, used Columns) []string
	// Checksum identifies the file's content.
	Checksum() string
}

// Columns returns the names of the columns that the graph's reading uses.
func (g *Graph) Columns() (c Columns) {
	if g.Directed() {
		c.Source, c.Target = g.list.names.Source, g.list.names.Target
	}
	if g.Reading().Weighted {
		c.Weight = g.list.names.Weight
	}
	if g.Reading().Attributed {
		c.Attributes = g.list.names.Attributes
	}
	return c
}

// checkEnds refuses a list that has the wanted columns, but took its ends from others or
// the other way round.
func (l *listing) checkEnds(wanted Columns) error {
	source, target := l.names.Source, l.names.Target
	has := func(name string) bool {
		return strings.EqualFold(name, source) || strings.EqualFold(name, target) || l.spare != nil && l.spare.Has(name)
	}
	same := strings.EqualFold(wanted.Source, source) && strings.EqualFold(wanted.Target, target)
	if wanted.Source == "" || same || !has(wanted.Source) || !has(wanted.Target) {
		return nil
	}
	return invalid("the links lead from %q to %q: give File.SourceColumn %q and File.TargetColumn %q",
		source, target, wanted.Source, wanted.Target)
}

// withWeights returns the listing with the named column as its weights. If they are
// inUse, the user has chosen the present ones, and those stand in for a name that
// the file lacks.
func (l *listing) withWeights(name string, inUse bool) (*listing, error) {
	if l.spare == nil || inUse && (name == "" || name == l.names.Weight || !l.spare.Has(name)) {
		return l, nil
	}
	weights, err := l.spare.Weights(name)
	if weights == nil {
		return l, err
	}
	chosen := newListing(*l)
	chosen.names.Weight, chosen.keepsZeros = name, true
	chosen.weights, _ = l.fromFile(weights, nil)
	return chosen, nil
}

// withAttributes returns the listing with the named attributes, in that order. If
// it has attributes and none of the names is known, they stay as they are.
func (l *listing) withAttributes(names []string) (*listing, error) {
	isPresent := func(name string) bool { return slices.Contains(l.names.Attributes, name) }
	isKnown := func(name string) bool { return isPresent(name) || l.spare != nil && l.spare.Has(name) }
	chosen := newListing(*l)
	switch {
	case l.attributes != nil && (slices.Equal(names, l.names.Attributes) || !slices.ContainsFunc(names, isKnown)),
		l.attributes == nil && l.spare == nil:
		return l, nil
	case l.spare != nil:
		read, columns, err := l.spare.Attributes(names)
		if err != nil {
			return nil, err
		}
		chosen.names.Attributes = read
		_, chosen.attributes = l.fromFile(nil, columns)
		return chosen, nil
	}
	chosen.names.Attributes, chosen.attributes = slices.Clone(names), nil
	for _, name := range names {
		if !isPresent(name) {
			return nil, invalid("the links lack the attribute %q", name)
		}
		chosen.attributes = append(chosen.attributes, l.attributes[slices.Index(l.names.Attributes, name)])
	}
	return chosen, nil
}

// fromFile turns columns with a number for each of the file's links into columns
// for the listing's entries, which differ once the graph has been cut or edited.
func (l *listing) fromFile(weights []float32, attributes [][]float32) ([]float32, [][]float32) {
	if l.rows == nil {
		return weights, attributes
	}
	return gathered(weights, attributes, l.rows, typical(weights, attributes))
}
