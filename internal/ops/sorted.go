package ops

import "slices"

// sortedIndex arranges items in bands, by the size of their groups.
type sortedIndex struct {
	single []int32 // each group's item, if no group has two; then the rest is unset
	items  []int32
	bands  Bands
	places []int32 // each group's row among the reduced bands
}

func sortIndex(of []int32, groups int) *sortedIndex {
	sizes := make([]int32, groups)
	for _, group := range of {
		if group != None {
			sizes[group]++
		}
	}
	largest := int(slices.Max(sizes))
	if largest <= 1 {
		return &sortedIndex{single: Inverse(of, groups)}
	}
	count := make([]int, largest+1)
	for _, size := range sizes {
		count[size]++
	}

	// A cursor is where the next item of a group goes, and how far on the one after it.
	type cursor struct{ item, stride int32 }
	s, starts := &sortedIndex{places: slices.Repeat([]int32{None}, groups)}, make([]cursor, 0, groups)
	nextPlace, items, largestBand := make([]int32, largest+1), 0, max(1<<15, pieceSize(len(of)))
	for size := 1; size <= largest; size++ {
		nextPlace[size] = int32(len(starts))
		for left := count[size]; left > 0; {
			b := Band{size, min(left, max(largestBand/size, 1))}
			for i := range b.Groups {
				starts = append(starts, cursor{int32(items + i), int32(b.Groups)})
			}
			s.bands, items, left = append(s.bands, b), items+size*b.Groups, left-b.Groups
		}
	}
	cursors := make([]cursor, groups)
	for group, size := range sizes {
		if size > 0 {
			s.places[group], cursors[group] = nextPlace[size], starts[nextPlace[size]]
			nextPlace[size]++
		}
	}
	s.items = make([]int32, items)
	for item, group := range of {
		if group != None {
			c := &cursors[group]
			s.items[c.item], c.item = int32(item), c.item+c.stride
		}
	}
	return s
}

// FastOrder returns the order of items in which Sum needs no reordering on the
// Go backend. Every item must be in a group.
func FastOrder(of []int32, groups int) []int32 {
	if len(of) == 0 {
		return nil
	}
	s := sortIndex(of, groups)
	if s.single != nil {
		return slices.DeleteFunc(s.single, func(item int32) bool { return item == None })
	}
	return s.items
}
