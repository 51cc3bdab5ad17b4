package datasets

import (
	"fmt"
)

func (d *draft) readSplitFile(data []byte) error {
	a, err := openArchive(data)
	if err != nil {
		return err
	}
	z := npzGraph{d, a}
	if err := z.readSplit(); err != nil {
		return err
	}
	if a.used == nil {
		return fmt.Errorf("there is no train_mask, val_mask or test_mask among the arrays %s", listed(a.names))
	}
	z.noteArrays(d.SplitFile)
	return nil
}

func (z npzGraph) readSplit() (err error) {
	var parts [3][]int
	for part := range parts {
		if parts[part], err = z.readPart(part); err != nil {
			return err
		}
	}
	return z.setSplit(parts)
}

// readPart reads one part of the split, from a mask or from a list of nodes.
func (z npzGraph) readPart(part int) ([]int, error) {
	mask, err := z.takeNumbers(maskNames(part)...)
	if err != nil {
		return nil, err
	}
	if mask != nil {
		return z.marked(mask)
	}
	var names []string
	for _, name := range splitParts[part] {
		names = append(names, "idx_"+name, name+"_idx", name+"_index", name+"_indices")
	}
	list, err := z.takeNumbers(names...)
	if list == nil {
		return nil, err
	}
	if len(list.shape) != 1 {
		return nil, list.errorf("must be a list of nodes")
	}
	return list.indices(0)
}

// marked returns the nodes of a mask, or of the first of several.
func (z npzGraph) marked(mask *ndarray) (nodes []int, _ error) {
	if rows, _ := mask.size(); rows != z.Nodes && len(mask.shape) == 2 {
		mask = mask.transposed()
	}
	rows, columns := mask.size()
	if rows != z.Nodes || columns == 0 {
		return nil, mask.errorf("does not fit %d nodes", z.Nodes)
	}
	if columns > 1 {
		z.note("%q has %d splits, and the first is used", mask.name, columns)
	}
	for v := range rows {
		switch value := mask.at(v, 0); value {
		case 1:
			nodes = append(nodes, v)
		case 0:
		default:
			return nil, mask.errorf("has %v for node %d, not 0 or 1", value, v)
		}
	}
	return nodes, nil
}
