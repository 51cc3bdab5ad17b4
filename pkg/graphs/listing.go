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
	names      Columns
	// keepsZeros is set for weights from a spare column, whose 0 need not mean "no link".
	keepsZeros bool
	inserted   func() edgeData

	spare Spare
	// rows has each entry's place among spare's links, or Absent if it was inserted.
	// It is nil while the entries are those links.
	rows []int32
}

// pair is a Link in half the memory.
type pair struct{ source, target int32 }

// edgeData is what one edge carries.
type edgeData struct {
	weight     float32
	attributes []float32
}

// newListing returns a copy of l, which may be changed until it is first used.
func newListing(l listing) *listing {
	l.inserted = sync.OnceValue(func() edgeData { return typical(l.weights, l.attributes) })
	return &l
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
	l := newListing(listing{
		ends: ends, weights: slices.Clone(d.Weights), attributes: cloneColumns(d.Attributes),
		names: Columns{Source: d.EndNames[0], Target: d.EndNames[1], Attributes: slices.Clone(d.AttributeNames)},
		spare: d.Spare,
	})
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

// typical returns what an inserted edge carries: the median of the weights that are
// not 0, and the attributes of the entry that is nearest to their medians. Those of
// a real entry are valid even where they are categories or one-hot.
func typical(weights []float32, attributes [][]float32) edgeData {
	data := edgeData{weight: 1, attributes: make([]float32, len(attributes))}
	if weights = slices.DeleteFunc(slices.Clone(weights), func(w float32) bool { return w == 0 }); len(weights) > 0 {
		data.weight = lowerMedian(weights)
	}
	if len(attributes) == 0 || len(attributes[0]) == 0 {
		return data
	}
	distances := make([]float64, len(attributes[0]))
	for _, column := range attributes {
		median := lowerMedian(column)
		for i, x := range column {
			distances[i] += math.Abs(float64(x) - float64(median))
		}
	}
	nearest := slices.Index(distances, slices.Min(distances))
	for a, column := range attributes {
		data.attributes[a] = column[nearest]
	}
	return data
}

func lowerMedian(values []float32) float32 {
	values = slices.Clone(values)
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// edited returns the entries that keep accepts, with the ends that it gives them,
// and then one for each inserted pair.
func (l *listing) edited(keep func(pair) (pair, bool), inserted []pair) *listing {
	result := newListing(*l)
	result.ends = make([]pair, 0, len(l.ends)+len(inserted))
	hasData := l.weights != nil || l.attributes != nil || l.spare != nil
	from := []int32{} // the entry of l that each one was
	for i, p := range l.ends {
		if p, stays := keep(p); stays {
			result.ends = append(result.ends, p)
			if hasData {
				from = append(from, int32(i))
			}
		}
	}
	if result.ends = append(result.ends, inserted...); !hasData {
		return result
	}
	from = append(from, slices.Repeat([]int32{Absent}, len(inserted))...)
	result.weights, result.attributes = gathered(l.weights, l.attributes, from, l.inserted())
	if l.rows != nil {
		result.rows = pick(l.rows, from, Absent)
	} else if l.spare != nil {
		result.rows = from
	}
	return result
}

// gathered returns the given entries of each column, and ofAbsent's numbers for an Absent one.
func gathered(weights []float32, attributes [][]float32, entries []int32, ofAbsent edgeData) ([]float32, [][]float32) {
	if weights != nil {
		weights = pick(weights, entries, ofAbsent.weight)
	}
	attributes = slices.Clone(attributes)
	for a, column := range attributes {
		attributes[a] = pick(column, entries, ofAbsent.attributes[a])
	}
	return weights, attributes
}

func pick[T any](column []T, entries []int32, ofAbsent T) []T {
	picked := make([]T, len(entries))
	for i, entry := range entries {
		if picked[i] = ofAbsent; entry != Absent {
			picked[i] = column[entry]
		}
	}
	return picked
}
