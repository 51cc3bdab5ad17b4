package datasets

import (
	"math"
	"slices"
	"strconv"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func (z npzGraph) readLabels() error {
	x, err := z.takeNamed(z.LabelColumn, "y", "labels", "label", "node_labels")
	if x == nil {
		return err
	}
	rows, columns := x.size()
	if len(x.shape) > 2 || columns == 0 || columns > 1 && x.number == nil {
		return x.errorf("must have a label or a one-hot row for each node")
	}
	if err := z.countNodes(x.name, rows); err != nil {
		return err
	}
	if columns == 1 && (x.number == nil || arePlusAndMinusOne(x)) {
		var l labelling
		for v, name := range x.texts() {
			l.add(name, v+1)
		}
		if err := z.setClasses(l); err != nil {
			return x.errorf("has a label on each line: %v", err)
		}
		return nil
	}
	z.Labels = make([]int, rows)
	for v := range rows {
		if z.Labels[v], err = classAt(x, v); err != nil {
			return err
		}
	}
	return z.nameClasses(x)
}

func arePlusAndMinusOne(x *ndarray) bool {
	var plus, minus int
	for i := range x.data.Len() {
		switch x.number(i) {
		case 1:
			plus++
		case -1:
			minus++
		}
	}
	return minus > 0 && plus+minus == x.data.Len()
}

// classAt reads a class's number or a one-hot row, as PyG numbers classes.
func classAt(x *ndarray, v int) (class int, _ error) {
	_, columns := x.size()
	if columns == 1 {
		switch value := x.at(v, 0); {
		case math.IsNaN(value):
			return graphs.Unlabelled, nil
		case value != math.Trunc(value) || value >= maxClasses:
			return 0, x.errorf("gives node %d the label %v, which is not a whole number below %d", v, value, maxClasses)
		default:
			return int(max(value, graphs.Unlabelled)), nil
		}
	}
	class = graphs.Unlabelled
	for column := range columns {
		switch value := x.at(v, column); {
		case value == 1 && class == graphs.Unlabelled && column < maxClasses:
			class = column
		case value != 0:
			return 0, x.errorf("is not one-hot for node %d: a node has one class at most", v)
		}
	}
	return class, nil
}

func (z npzGraph) nameClasses(labels *ndarray) error {
	names, err := z.take("class_names")
	if err != nil {
		return err
	}
	classes := slices.Max(z.Labels) + 1
	if names == nil {
		for class := range classes {
			z.Classes = append(z.Classes, strconv.Itoa(class))
		}
	} else if z.Classes = names.texts(); len(z.Classes) < classes || len(z.Classes) > maxClasses {
		return names.errorf("does not name the %d classes of %q", classes, labels.name)
	}
	z.noteClasses("a negative number, NaN or a row of zeros")
	return nil
}
