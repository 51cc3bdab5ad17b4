package graphs

import (
	"math"
	"slices"
	"sync"
)

// listing is the list of links as the user gave it. A graph keeps it whatever its
// reading, so that a model that was trained under another can have that one.
type listing struct {
	ends       []pair
	weights    []float32   // nil if none were given
	attributes [][]float32 // a column for each attribute
	inserted   func() edgeData
}

// pair is a Link in half the memory.
type pair struct{ source, target int32 }

// edgeData is what one edge carries.
type edgeData struct {
	weight     float32
	attributes []float32
}

func newListing(ends []pair, weights []float32, attributes [][]float32) *listing {
	l := &listing{ends: ends, weights: weights, attributes: attributes}
	l.inserted = sync.OnceValue(l.typical)
	return l
}

// listingOf checks and copies d's links.
func listingOf(d *Data) (*listing, error) {
	ends := make([]pair, len(d.Links))
	for i, l := range d.Links {
		if min(l.U, l.V) < 0 || max(l.U, l.V) >= d.Nodes {
			return nil, invalid("link %d-%d names a node outside 0 to %d", l.U, l.V, d.Nodes-1)
		}
		ends[i] = pair{int32(l.U), int32(l.V)}
	}
	if d.AttributeNames != nil && len(d.AttributeNames) != len(d.Attributes) {
		return nil, invalid("%d names for %d edge attributes", len(d.AttributeNames), len(d.Attributes))
	}
	if d.Weights != nil {
		if err := d.checkColumn("weight", d.Weights); err != nil {
			return nil, err
		}
	}
	for _, column := range d.Attributes {
		if err := d.checkColumn("attribute", column); err != nil {
			return nil, err
		}
	}
	l := newListing(ends, slices.Clone(d.Weights), cloneColumns(d.Attributes))
	return l, l.checkHas(d.Reading)
}

func (d *Data) checkColumn(what string, column []float32) error {
	if len(column) != len(d.Links) {
		return invalid("%d %ss for %d links", len(column), what, len(d.Links))
	}
	if i := slices.IndexFunc(column, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }); i >= 0 {
		return invalid("link %d-%d has the %s %v", d.Links[i].U, d.Links[i].V, what, column[i])
	}
	return nil
}

func cloneColumns(columns [][]float32) (clones [][]float32) {
	for _, column := range columns {
		clones = append(clones, slices.Clone(column))
	}
	return clones
}

func (l *listing) checkHas(r Reading) error {
	switch {
	case r.Weighted && l.weights == nil:
		return invalid("the graph is to be read with weights, but its links have none")
	case r.Attributed && l.attributes == nil:
		return invalid("the graph is to be read with edge attributes, but its links have none")
	}
	return nil
}

// typical returns what an inserted edge carries: the median weight, and the
// attributes of the entry that is nearest to their medians. Those of a real
// entry are valid even where they are categories or one-hot.
func (l *listing) typical() edgeData {
	typical := edgeData{weight: 1, attributes: make([]float32, len(l.attributes))}
	if len(l.ends) == 0 {
		return typical
	}
	if l.weights != nil {
		typical.weight = lowerMedian(l.weights)
	}
	distances := make([]float64, len(l.ends))
	for _, column := range l.attributes {
		median := lowerMedian(column)
		for i, x := range column {
			distances[i] += math.Abs(float64(x) - float64(median))
		}
	}
	nearest := slices.Index(distances, slices.Min(distances))
	for a, column := range l.attributes {
		typical.attributes[a] = column[nearest]
	}
	return typical
}

func lowerMedian(values []float32) float32 {
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

// edited returns the entries that keep accepts, with the ends that it gives them,
// and then one for each inserted pair.
func (l *listing) edited(keep func(pair) (pair, bool), inserted []pair) *listing {
	ends, kept := make([]pair, 0, len(l.ends)+len(inserted)), []int32(nil)
	hasData := l.weights != nil || l.attributes != nil
	for i, p := range l.ends {
		if p, stays := keep(p); stays {
			ends = append(ends, p)
			if hasData {
				kept = append(kept, int32(i))
			}
		}
	}
	column := func(old []float32, ofInserted float32) []float32 {
		values := slices.Repeat([]float32{ofInserted}, len(kept)+len(inserted))
		for i, entry := range kept {
			values[i] = old[entry]
		}
		return values
	}
	result := newListing(append(ends, inserted...), nil, nil)
	if l.weights != nil {
		result.weights = column(l.weights, l.inserted().weight)
	}
	for a, old := range l.attributes {
		result.attributes = append(result.attributes, column(old, l.inserted().attributes[a]))
	}
	return result
}
