package datasets

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The parts of a split.
const train, val, test = 0, 1, 2

var (
	partNames = [3]string{"train", "val", "test"}
	// partName matches the Key of a name such as train, is_test, val_mask or idx_train.
	partName = regexp.MustCompile(`^(?:is|in|idx|mask)?` +
		`(?:(train(?:ing)?)|(val|valid|validation|dev)|(test(?:ing)?|holdout))` +
		`(?:masks?|idx|index|indices|ids|nodes|set|flag)?\d*$`)
)

// partOf returns the part of the split that a name stands for, or -1.
func partOf(name string) int {
	if groups := partName.FindStringSubmatch(table.Key(name)); groups != nil {
		return slices.IndexFunc(groups[1:], func(group string) bool { return group != "" })
	}
	return -1
}

func isMaskName(name string) bool { return strings.Contains(table.Key(name), "mask") }

// setSplit takes the nodes of each part.
func (d *draft) setSplit(parts [3][]int) error {
	within := make([]string, d.Nodes)
	for part, name := range partNames {
		parts[part] = slices.Compact(slices.Sorted(slices.Values(parts[part])))
		for _, v := range parts[part] {
			switch {
			case within[v] != "":
				return fmt.Errorf("the split has node %q in %s and again in %s", d.ID(v), within[v], name)
			case d.Labels == nil || d.Labels[v] == graphs.Unlabelled:
				return fmt.Errorf("the split has node %q in %s, but it has no label", d.ID(v), name)
			}
			within[v] = name
		}
	}
	d.Split = graphs.Split{Train: parts[train], Val: parts[val], Test: parts[test]}
	return nil
}

// readSplit takes the split from columns of the words train, val and test, and
// from columns of 0 and 1 that are named for a part.
func (n *nodeTable) readSplit() error {
	var (
		parts [3][]int
		used  []*column
		sure  bool // that a column is no feature
	)
	for _, c := range n.free {
		found, err := n.partsIn(c)
		isMask := partOf(c.name) >= 0
		named := table.Key(c.name) == "split" || isMask && isMaskName(c.name) || found[train] != nil && found[test] != nil
		if named && err != nil {
			return err
		}
		if err == nil && (named || isMask || found[train] != nil) {
			used, sure = append(used, c), sure || named || !isMask
			for part := range parts {
				parts[part] = append(parts[part], found[part]...)
			}
		}
	}
	switch {
	case sure || parts[train] != nil && parts[test] != nil:
		n.take(used...)
		n.noteNames("the split is in", namesOf(used))
		return n.setSplit(parts)
	case parts[train] == nil && parts[test] == nil: // a column such as is_valid is a feature
		return nil
	}
	return fmt.Errorf("%s could be features, or half of a split: add the other half, "+
		"or give File.FeatureColumns or File.IgnoreColumns", listed(namesOf(used)))
}

// partsIn reads a column as a mask if it is named for a part, and else as the parts'
// names. It reads on past a few words that are none.
func (n *nodeTable) partsIn(c *column) (parts [3][]int, err error) {
	const patience = 20
	mask, others := partOf(c.name), 0
	for v, line := range n.lines {
		cell := c.cell(v)
		switch x, isNumber := parseCell(cell); {
		case mask >= 0 && (!isNumber || x != 0 && x != 1):
			return parts, fmt.Errorf("line %d: %s is %q, not 0, 1, true or false", line, c.name, cell)
		case mask >= 0 && x == 1:
			parts[mask] = append(parts[mask], v)
		case mask >= 0 || isMissing(cell) || strings.EqualFold(cell, "none"):
		case partOf(cell) >= 0:
			parts[partOf(cell)] = append(parts[partOf(cell)], v)
		case err == nil:
			err = fmt.Errorf("line %d: the split is %q, not train, val, test or empty: "+
				"mend it, or give File.IgnoreColumns %q", line, cell, c.name)
		case isNumber || others > patience && len(parts[train]) == 0:
			return parts, err
		default:
			others++
		}
	}
	return parts, err
}
