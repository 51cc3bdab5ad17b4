package attack

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// flipSet is a set of pairs within the limits.
type flipSet struct {
	pairs     []graphs.Link
	place     map[graphs.Link]int // in pairs
	allowance *Allowance
}

func (f *flipSet) has(l graphs.Link) bool {
	_, found := f.place[l]
	return found
}

// move returns the move that takes some pairs out of the set and puts others in,
// and whether the limits allow it. It leaves the set as it is.
func (f *flipSet) move(removed, added []graphs.Link) (m move, allowed bool) {
	f.count(removed, nil)
	m.out = copy(m.pairs[:], removed)
	m.all = m.out
	for _, l := range added {
		l = f.allowance.graph.Link(l.U, l.V)
		if !f.has(l) && !slices.Contains(m.toggled(), l) && f.allowance.Take(l) {
			m.pairs[m.all], m.all = l, m.all+1
		}
	}
	f.count(m.added(), m.removed())
	return m, len(m.added()) == len(added)
}

// allows reports whether the limits still have room for a move.
func (f *flipSet) allows(m *move) bool {
	_, allowed := f.move(m.removed(), m.added())
	return allowed
}

// count tells the allowance of a change in the set.
func (f *flipSet) count(removed, added []graphs.Link) {
	for _, l := range removed {
		f.allowance.Return(l)
	}
	for _, l := range added {
		f.allowance.Take(l)
	}
}

func (f *flipSet) apply(m *move) {
	f.count(m.removed(), m.added())
	for _, l := range m.removed() {
		i, last := f.place[l], f.pairs[len(f.pairs)-1]
		f.pairs[i], f.place[last] = last, i
		f.pairs = f.pairs[:len(f.pairs)-1]
		delete(f.place, l)
	}
	for _, l := range m.added() {
		f.place[l], f.pairs = len(f.pairs), append(f.pairs, l)
	}
}

// after appends to list the pairs that the move would leave.
func (f *flipSet) after(m *move, list []graphs.Link) []graphs.Link {
	list = slices.DeleteFunc(append(list, f.pairs...), func(l graphs.Link) bool { return slices.Contains(m.removed(), l) })
	return append(list, m.added()...)
}
