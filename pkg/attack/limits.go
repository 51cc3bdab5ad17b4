package attack

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Action is a kind of flip.
type Action string

// The actions.
const (
	Insert Action = "insert"
	Delete Action = "delete"
)

// Limits says which flips the attacker can make. The zero value allows all.
type Limits struct {
	// Only, if set, is the one action allowed.
	Only Action
	// PerDegree, if set, caps the flips at each node to that many times its degree
	// before the attack, rounded down. A node without links then gets none. See Degrees.
	PerDegree float64
	// Controlled, if not nil, lists the attacker's nodes. A flip needs one as an
	// end, which on a directed graph may be either.
	Controlled []int
}

func (l Limits) String() string {
	var parts []string
	if l.Only != "" {
		parts = append(parts, string(l.Only)+" only")
	}
	if l.PerDegree != 0 {
		parts = append(parts, fmt.Sprintf("at most %g x degree at a node", l.PerDegree))
	}
	if l.Controlled != nil {
		parts = append(parts, fmt.Sprintf("%d controlled nodes", len(l.Controlled)))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

func (l Limits) check(g *graphs.Graph) error {
	switch {
	case l.Only != "" && l.Only != Insert && l.Only != Delete:
		return fmt.Errorf("attack: unknown action %q: use %s or %s", l.Only, Insert, Delete)
	case !(l.PerDegree >= 0):
		return fmt.Errorf("attack: the flips for each of a node's links cannot be %v", l.PerDegree)
	case l.Controlled != nil && len(l.Controlled) == 0:
		return errors.New("attack: the list of controlled nodes is empty; for all nodes, leave it nil")
	}
	return g.CheckNodes(l.Controlled)
}

// Allowance keeps count of flips against Limits.
type Allowance struct {
	graph      *graphs.Graph
	only       Action
	controlled []bool
	left       []int32 // the flips that each node can still take
}

// Allowance returns the count before any flip.
func (s Scene) Allowance() *Allowance {
	g, l := s.Model.Graph(), s.Limits
	a := &Allowance{
		graph:      g,
		only:       l.Only,
		controlled: slices.Repeat([]bool{l.Controlled == nil}, g.NumNodes()),
		left:       slices.Repeat([]int32{math.MaxInt32}, g.NumNodes()),
	}
	for _, v := range l.Controlled {
		a.controlled[v] = true
	}
	if l.PerDegree > 0 {
		for v, degree := range Degrees(g) {
			a.left[v] = int32(roundDown(min(l.PerDegree, math.MaxInt32) * degree))
		}
	}
	return a
}

// Degrees returns the number of links at each node, which is what flips change. On
// a directed graph that is those in and those out. Repeats and self-loops add nothing.
func Degrees(g *graphs.Graph) []float64 {
	if g.Reading().Cleans() {
		return g.Degrees()
	}
	degrees := make([]float64, g.NumNodes())
	for l := range g.Links() {
		degrees[l.U]++
		degrees[l.V]++
	}
	return degrees
}

// Allows reports whether the pair can be flipped beside those taken so far. It
// does not know whether the pair is among them.
func (a *Allowance) Allows(l graphs.Link) bool {
	return l.U != l.V && a.left[l.U] > 0 && a.left[l.V] > 0 && (a.controlled[l.U] || a.controlled[l.V]) &&
		(a.only == "" || a.graph.Linked(l.U, l.V) == (a.only == Delete))
}

// Take counts the pair as flipped if that is allowed, and reports whether it is.
func (a *Allowance) Take(l graphs.Link) bool {
	allowed := a.Allows(l)
	if allowed {
		a.left[l.U], a.left[l.V] = a.left[l.U]-1, a.left[l.V]-1
	}
	return allowed
}

// Return undoes Take.
func (a *Allowance) Return(l graphs.Link) { a.left[l.U], a.left[l.V] = a.left[l.U]+1, a.left[l.V]+1 }

// checkFlips holds a method, which may be a user's, to the limits.
func (s Scene) checkFlips(flips graphs.Flips) error {
	a, g := s.Allowance(), s.Model.Graph()
	for _, l := range slices.Concat(flips.Insert, flips.Delete) {
		if !a.Take(l) {
			return fmt.Errorf("attack: the method's flip %s-%s breaks the limits: %s", g.ID(l.U), g.ID(l.V), s.Limits)
		}
	}
	return nil
}
