package datasets

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func (z npzGraph) readLabels() {
	if m := z.takeSparse(cmp.Or(z.LabelColumn, "labels") + "_"); m != nil {
		z.readOneHot(m)
		return
	}
	x := z.takeNamed(z.LabelColumn, "y", "labels", "label", "node_labels")
	if x == nil {
		return
	}
	switch rows, columns := x.size(); {
	case len(x.shape) > 2 || columns == 0 || columns > 1 && x.number == nil:
		z.failAt(x, "must have a label or a one-hot row for each node")
	case !z.hasNodes(x.name, rows):
	case columns > 1:
		z.readOneHot(z.dense(x))
	case x.number == nil || x.all(func(label float64) bool { return math.Abs(label) == 1 }) && !x.isBinary():
		z.err = z.setClasses(x.texts(), nil)
	default:
		z.readClassNumbers(x)
	}
}

// readClassNumbers reads labels as PyG numbers them.
func (z npzGraph) readClassNumbers(x *ndarray) {
	z.Labels = slices.Repeat([]int{graphs.Unlabelled}, z.Nodes)
	for v := range z.Labels {
		if label := x.number(v); label > graphs.Unlabelled {
			z.Labels[v] = z.whole(x, v, 0, maxClasses)
		}
	}
	z.nameClasses()
}

func (z npzGraph) readOneHot(m *matrix) {
	if !z.hasNodes(m.name, m.rows) {
		return
	}
	z.Labels = slices.Repeat([]int{graphs.Unlabelled}, z.Nodes)
	for _, e := range m.entries {
		if e.value == 1 && z.Labels[e.row] == graphs.Unlabelled && e.column < maxClasses {
			z.Labels[e.row] = int(e.column)
		} else if e.value != 0 {
			z.fail("the array %q is not one-hot for node %d: a node has one class at most", m.name, e.row)
		}
	}
	z.nameClasses()
}

func (z npzGraph) nameClasses() {
	classes := slices.Max(z.Labels) + 1
	if names := z.take("class_names"); names == nil {
		for class := range classes {
			z.Classes = append(z.Classes, strconv.Itoa(class))
		}
	} else if z.Classes = names.texts(); len(z.Classes) < classes || len(z.Classes) > maxClasses {
		z.failAt(names, "does not name the %d classes", classes)
	}
	z.noteClasses("a negative number, NaN or a row of zeros")
}
