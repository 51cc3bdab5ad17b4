package datasets

import (
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// idIndex numbers ids as they come. Most files have small numbers as ids, and
// those are found in a slice, which is several times faster than a map.
type idIndex struct {
	ids      []string
	byNumber []int32 // 1 + the node, or 0
	byText   map[string]int32
	byValue  map[string]int // the ids that are written as floats, by table.Whole
}

// smallNumber reads a number of up to 7 digits that has no other spelling.
func smallNumber(id string) (n int, ok bool) {
	if id == "" || len(id) > 7 || id[0] == '0' && len(id) > 1 {
		return 0, false
	}
	for _, digit := range []byte(id) {
		if n = 10*n + int(digit-'0'); digit-'0' > 9 {
			return 0, false
		}
	}
	return n, true
}

func (x *idIndex) find(id string) (v int, found bool) {
	if n, ok := smallNumber(id); !ok {
		v = int(x.byText[id])
	} else if n < len(x.byNumber) {
		v = int(x.byNumber[n])
	}
	return v - 1, v > 0
}

// match is find, for an id that one of two programs may have written as a float.
func (x *idIndex) match(id string) (v int, found bool) {
	if v, found = x.find(id); !found {
		v, found = x.find(table.Whole(id))
	}
	if !found {
		v, found = x.byValue[table.Whole(id)]
	}
	return v, found
}

// add numbers a new id. It keeps a copy, and not the file that the id is part of.
func (x *idIndex) add(id string) int {
	id = strings.Clone(id)
	x.ids = append(x.ids, id)
	if n, ok := smallNumber(id); ok {
		x.byNumber = append(x.byNumber, make([]int32, max(0, n+1-len(x.byNumber)))...)
		x.byNumber[n] = int32(len(x.ids))
	} else {
		if x.byText == nil {
			x.byText, x.byValue = map[string]int32{}, map[string]int{}
		}
		x.byText[id] = int32(len(x.ids))
		if whole := table.Whole(id); whole != id {
			x.byValue[whole] = len(x.ids) - 1
		}
	}
	return len(x.ids) - 1
}

// fromZero reports whether the ids are the numbers 0 to n-1, in any order.
func (x *idIndex) fromZero() bool { return len(x.byText) == 0 && len(x.byNumber) == len(x.ids) }

// sort puts ids that are all small numbers in ascending order. It returns each
// earlier place's node.
func (x *idIndex) sort() (now []int) {
	ids := make([]string, 0, len(x.ids))
	now = make([]int, len(x.ids))
	for n, after := range x.byNumber {
		if v := int(after) - 1; v >= 0 {
			now[v], ids = len(ids), append(ids, x.ids[v])
			x.byNumber[n] = int32(len(ids))
		}
	}
	x.ids = ids
	return now
}

// useIndex makes the ids that have come the graph's nodes.
func (d *draft) useIndex() {
	if d.Nodes, d.IDs = len(d.index.ids), d.index.ids; d.index.fromZero() {
		d.IDs = nil
	}
}

// indexed returns the index of the nodes' ids, which an .npz file has not built.
func (d *draft) indexed() *idIndex {
	for v := len(d.index.ids); v < d.Nodes; v++ {
		d.index.add(d.ID(v))
	}
	return &d.index
}
