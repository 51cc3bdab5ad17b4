package graphs

import (
	"fmt"
	"strings"
)

// Reading says how a list of links becomes a graph's edges.
//
// The zero value cleans the list: it gives every link both directions, drops
// repeats, self-loops and links of weight 0, and ignores weights and attributes.
// Any other reading keeps every entry of the list as an edge, as PyG does.
type Reading struct {
	// Directed passes messages only the way that each entry points. Without it, a
	// pair that is listed in one direction alone gets the other too.
	Directed bool `json:"directed,omitempty"`
	// Weighted and Attributed give the edges their weights and their attributes.
	Weighted   bool `json:"weighted,omitempty"`
	Attributed bool `json:"attributed,omitempty"`
	// Uncleaned keeps repeats and self-loops, as each of the other fields does too.
	Uncleaned bool `json:"uncleaned,omitempty"`
}

// Cleans reports whether r is the zero value.
func (r Reading) Cleans() bool { return r == Reading{} }

// WithDefaults writes out what r implies, so that equal readings compare equal.
func (r Reading) WithDefaults() Reading {
	r.Uncleaned = !r.Cleans()
	return r
}

func (r Reading) String() string {
	if r.Cleans() {
		return "undirected and unweighted, without repeats or self-loops"
	}
	parts := []string{"undirected"}
	if r.Directed {
		parts[0] = "directed"
	}
	if r.Weighted {
		parts = append(parts, "weighted")
	}
	if r.Attributed {
		parts = append(parts, "with edge attributes")
	}
	return strings.Join(append(parts, "with any repeats and self-loops"), ", ")
}

// Reading returns how the graph's list of links was read.
func (g *Graph) Reading() Reading { return g.data.Reading }

// Directed reports whether a link has a direction.
func (g *Graph) Directed() bool { return g.data.Reading.Directed }

// ReadAs returns the graph that the same list of links gives under another
// reading. It is an error to ask for weights or attributes that the list lacks.
func (g *Graph) ReadAs(r Reading) (*Graph, error) { return g.ReadWith(r, Columns{}) }

// ReadWith is ReadAs with the weights and the attributes of those names, in that
// order. It reads them from the graph's file if it must. Where none of the names
// is found, the weights or attributes that the graph was given stand in for them.
func (g *Graph) ReadWith(r Reading, c Columns) (_ *Graph, err error) {
	list := g.list
	if err := list.checkEnds(c); err != nil {
		return nil, err
	}
	if r.Weighted {
		if list, err = list.withWeights(c.Weight, g.Reading().Weighted); err != nil {
			return nil, err
		}
	}
	if r.Attributed {
		if list, err = list.withAttributes(c.Attributes); err != nil {
			return nil, err
		}
	}
	if r = r.WithDefaults(); r == g.Reading() && list == g.list {
		return g, nil
	}
	if err := list.checkHas(r); err != nil {
		return nil, err
	}
	read := *g
	read.data.Reading, read.list = r, list
	read.connect()
	return &read, nil
}

// Settled is for a cleaned graph. It returns one whose list is its edges, so that no
// other reading brings back what was dropped, or takes a mirrored edge away.
func (g *Graph) Settled() *Graph {
	ends := make([]pair, 0, g.NumEdges())
	for u := range g.NumNodes() {
		for _, v := range g.Out(u) {
			ends = append(ends, pair{int32(u), int32(v)})
		}
	}
	settled := *g
	settled.list = newListing(listing{ends: ends})
	return &settled
}

// Cleaning says how the reading changed the list of links.
type Cleaning struct {
	SelfLoops   int // entries dropped because both ends were one node
	Repeats     int // entries dropped because an earlier one had the same direction
	Mirrored    int // links given in one direction only, which got the other too
	Weights     int // links whose weight was not 1, and was ignored
	ZeroWeights int // entries dropped because their weight was 0
}

func (c Cleaning) String() string {
	text := fmt.Sprintf("%d self-loops dropped, %d repeats dropped, %d links mirrored", c.SelfLoops, c.Repeats, c.Mirrored)
	if c.Weights > 0 {
		text += fmt.Sprintf(", %d weights ignored", c.Weights)
	}
	if c.ZeroWeights > 0 {
		text += fmt.Sprintf(", %d links of weight 0 dropped", c.ZeroWeights)
	}
	return text
}

// Cleaning says what the reading dropped or mirrored.
func (g *Graph) Cleaning() Cleaning { return g.cleaning }
