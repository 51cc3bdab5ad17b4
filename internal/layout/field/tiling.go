package field

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// tiling arranges the rows of level 1, and their mask slots, for a blockProduct.
// First come the rows that the next hop keeps, and then other lone rows, all in
// bands. The rest share a node, and so their messages, with the others of a tile.
type tiling struct {
	kept   ops.Bands // also the first of lone
	lone   ops.Bands
	blocks []block

	rows     []int32   // the row in each place; None for padding
	runs     []slotRun // of each row
	messages []rowEdge // for each slot of lone, and then each link of each tile
	slots    int
}

// block is a batch of tiles of one shape.
type block struct{ tiles, rows, links int }

// What the operations of one more band or block cost, in slots.
const bandSlack, blockSlack = 100, 800

// tileRows returns how many of a node's remaining rows the next tile has room
// for. The Go backend multiplies four rows as fast as one.
func tileRows(rows, degree int) int {
	switch {
	case rows >= 16:
		return 16
	case rows >= 3 && degree > 1 || rows == 2 && degree > 6:
		return 4
	}
	return 1
}

// tile arranges the rows, which are given as their nodes.
func tile(g *graphs.Graph, nodes []int, kept []int32) tiling {
	byRoom := map[int][][]int32{}
	for _, rows := range rowsByNode(nodes, kept) {
		for len(rows) > 0 {
			room := tileRows(len(rows), g.Degree(nodes[rows[0]]))
			taken := min(room, len(rows))
			byRoom[room], rows = append(byRoom[room], rows[:taken]), rows[taken:]
		}
	}
	t := tiling{runs: make([]slotRun, len(nodes))}
	degree := func(row int32) int { return g.Degree(nodes[row]) }
	t.kept = t.addLone(slices.Clone(kept), degree)
	t.lone = slices.Concat(t.kept, t.addLone(slices.Concat(byRoom[1]...), degree))
	for _, room := range []int{4, 16} {
		t.addTiles(byRoom[room], room, func(tile []int32) int { return degree(tile[0]) })
	}
	return t
}

// rowsByNode groups the rows that are not kept.
func rowsByNode(nodes []int, kept []int32) (groups [][]int32) {
	isKept := make([]bool, len(nodes))
	for _, row := range kept {
		isKept[row] = true
	}
	// Packed keys sort several times faster than rows under a comparison function.
	keys := make([]uint64, 0, len(nodes)-len(kept))
	for row, v := range nodes {
		if !isKept[row] {
			keys = append(keys, uint64(v)<<32|uint64(row))
		}
	}
	slices.Sort(keys)
	rows, first := make([]int32, len(keys)), 0
	for i, key := range keys {
		if rows[i] = int32(key); i+1 == len(keys) || keys[i+1]>>32 != key>>32 {
			groups, first = append(groups, rows[first:i+1]), i+1
		}
	}
	return groups
}

// inBands sorts the items by descending size, stably, and returns their bands.
func inBands[T any](items []T, size func(T) int, slack int) ops.Bands {
	sortDescending(items, size)
	sizes := make([]int, len(items))
	for i, item := range items {
		sizes[i] = size(item)
	}
	return ops.NewBands(sizes, slack)
}

// sortDescending is a stable sort by a size that fits in 32 bits.
func sortDescending[T any](items []T, size func(T) int) {
	keys := make([]uint64, len(items))
	for i, item := range items {
		keys[i] = uint64(^uint32(size(item)))<<32 | uint64(i)
	}
	slices.Sort(keys)
	unsorted := slices.Clone(items)
	for i, key := range keys {
		items[i] = unsorted[uint32(key)]
	}
}

func (t *tiling) addLone(rows []int32, degree func(int32) int) ops.Bands {
	bands := inBands(rows, degree, bandSlack)
	t.rows = append(t.rows, rows...)
	for _, b := range bands {
		for i, row := range rows[:b.Groups] {
			t.runs[row] = slotRun{int32(t.slots + i), int32(b.Groups)}
		}
		for rank := range int32(b.Size) {
			for _, row := range rows[:b.Groups] {
				t.messages = append(t.messages, rowEdge{row, rank})
			}
		}
		rows, t.slots = rows[b.Groups:], t.slots+b.Size*b.Groups
	}
	return bands
}

func (t *tiling) addTiles(tiles [][]int32, room int, degree func([]int32) int) {
	for _, b := range inBands(tiles, degree, blockSlack/room) {
		t.blocks = append(t.blocks, block{b.Groups, room, b.Size})
		for _, rows := range tiles[:b.Groups] {
			for i, row := range rows {
				t.runs[row] = slotRun{int32(t.slots + i*b.Size), 1}
			}
			for rank := range int32(b.Size) {
				t.messages = append(t.messages, rowEdge{rows[0], rank})
			}
			t.rows, t.slots = append(t.rows, ops.Pad(rows, room, ops.None)...), t.slots+room*b.Size
		}
		tiles = tiles[b.Groups:]
	}
}
