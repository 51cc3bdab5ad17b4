package gnn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/ops"
)

var errNoAttributes = errors.New("gnn: the model reads edge attributes, but the graph was not read with any")

// Edges holds a row of numbers for each edge, such as one for each attention head.
// Its methods treat each row on its own, since the edges' order belongs to the layout.
type Edges struct {
	pass  *engine.Pass
	level int // the first whose hop can compute the values
	width int
	// factors returns tensors whose product is the value, for one hop's edges.
	// A dense layout never multiplies out a factor that depends on one end only.
	factors func(level int) []*engine.Lazy
}

// edgesOfFactors remembers each hop's factors, so that two uses share one dropout.
func edgesOfFactors(p *engine.Pass, level, width int, factors func(level int) []*engine.Lazy) Edges {
	known := map[int][]*engine.Lazy{}
	return Edges{p, level, width, func(level int) []*engine.Lazy {
		if known[level] == nil {
			known[level] = factors(level)
		}
		return known[level]
	}}
}

// edgesOf is edgesOfFactors for a single factor.
func edgesOf(p *engine.Pass, level, width int, value func(level int) *engine.Lazy) Edges {
	return edgesOfFactors(p, level, width, func(level int) []*engine.Lazy { return []*engine.Lazy{value(level)} })
}

// at returns the values for the hop that leaves a level.
func (e Edges) at(level int) *engine.Lazy { return engine.Product(e.factors(level)...) }

// Width returns the length of a row.
func (e Edges) Width() int { return e.width }

// Map applies an element-wise function.
func (e Edges) Map(f func(*graph.Node) *graph.Node) Edges {
	return edgesOf(e.pass, e.level, e.width, func(level int) *engine.Lazy { return e.at(level).Then(f) })
}

// Transform applies f, which takes [edges, e.Width()] to [edges, width] and must
// not mix rows.
func (e Edges) Transform(width int, f func(*graph.Node) *graph.Node) Edges {
	return edgesOf(e.pass, e.level, width, func(level int) *engine.Lazy {
		e.pass.ListHop(level, max(e.width, width))
		return e.at(level).Then(toWidth(width, "edges", f))
	})
}

// Add returns e + f. A width of 1 is broadcast.
func (e Edges) Add(f Edges) Edges {
	return edgesOf(e.pass, max(e.level, f.level), max(e.width, f.width), func(level int) *engine.Lazy {
		return e.at(level).With(f.at(level), graph.Add)
	})
}

// Mul returns the element-wise product. If one has fewer columns, they are heads:
// the other's rows are cut into that many equal parts, and each scales one.
func (e Edges) Mul(f Edges) Edges {
	switch {
	case e.width == f.width || min(e.width, f.width) == 1:
		return edgesOfFactors(e.pass, max(e.level, f.level), max(e.width, f.width), func(level int) []*engine.Lazy {
			return slices.Concat(e.factors(level), f.factors(level))
		})
	case e.width < f.width:
		return f.Mul(e)
	case f.width == 0:
		panic(errNoAttributes)
	case e.width%f.width != 0:
		panic(fmt.Errorf("gnn: rows of %d numbers cannot be cut into %d heads", e.width, f.width))
	}
	return e.withRows(f, e.width, ops.ScaleHeads)
}

// Concat returns each row of e followed by that of f.
func (e Edges) Concat(f Edges) Edges { return e.withRows(f, e.width+f.width, sideBySide) }

// withRows combines two tensors [edges, columns] into one of that width.
func (e Edges) withRows(f Edges, width int, combine func(a, b *graph.Node) *graph.Node) Edges {
	return edgesOf(e.pass, max(e.level, f.level), width, func(level int) *engine.Lazy {
		e.pass.ListHop(level, width)
		return e.at(level).With(f.at(level), combine)
	})
}

// Dropout zeroes that share of the values in training, and scales up the rest.
func (e Edges) Dropout(rate float64) Edges {
	if !e.pass.Drops(rate) {
		return e
	}
	return e.Map(e.pass.Dropout(rate))
}
