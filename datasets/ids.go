package datasets

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// idIndex numbers ids as they come. Most files have small numbers as ids, and
// those are found in a slice, which is several times faster than a map.
type idIndex struct {
	ids      []string
	byNumber []int32 // 1 + the node, or 0
	byText   map[string]int32
	byValue  map[string]int // the ids that are written as floats, by asWhole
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
		v, found = x.find(asWhole(id))
	}
	if !found {
		v, found = x.byValue[asWhole(id)]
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
		if whole := asWhole(id); whole != id {
			x.byValue[whole] = len(x.ids) - 1
		}
	}
	return len(x.ids) - 1
}

// fromZero reports whether the ids are the numbers 0 to n-1, in any order.
func (x *idIndex) fromZero() bool { return len(x.byText) == 0 && len(x.byNumber) == len(x.ids) }

// sort puts ids that are all small numbers in ascending order. It returns each
// node's earlier place, and each earlier place's node.
func (x *idIndex) sort() (earlier, now []int) {
	ids := make([]string, 0, len(x.ids))
	earlier, now = make([]int, 0, len(x.ids)), make([]int, len(x.ids))
	for n, after := range x.byNumber {
		if v := int(after) - 1; v >= 0 {
			now[v], earlier, ids = len(ids), append(earlier, v), append(ids, x.ids[v])
			x.byNumber[n] = int32(len(ids))
		}
	}
	x.ids = ids
	return earlier, now
}

// useIndex makes the ids that have come the graph's nodes.
func (d *draft) useIndex() {
	if d.Nodes, d.IDs = len(d.index.ids), d.index.ids; d.index.fromZero() {
		d.IDs = nil
	}
}

var writtenAsFloat = regexp.MustCompile(`^-?\d+([.,]0+|(\.\d+)?[eE]\+\d+)$`)

// asWhole returns 12 for the 12.0 of pandas and the 1.2e+01 of NumPy, and any
// other text as it is.
func asWhole(text string) string {
	if len(text) > 2 && text[0] <= '9' && strings.ContainsAny(text, ".,+") && writtenAsFloat.MatchString(text) {
		if x, _ := table.Parse(text); x == math.Trunc(x) && math.Abs(x) < 1<<53 {
			return strconv.FormatInt(int64(x), 10)
		}
	}
	return text
}

func isNumeral(text string) bool {
	_, ok := table.Parse(text)
	return ok
}
