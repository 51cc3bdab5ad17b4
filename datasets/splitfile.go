package datasets

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func (d *draft) readSplitFile(data []byte) error {
	z := npzGraph{d, openArchive(data)}
	if !isArchive(data) {
		z.archive = &archive{}
		z.err = d.asText(z.addJSON)(data)
	} else if d.SplitBy == "id" {
		return errors.New("File.SplitBy id needs a JSON file: an .npz file goes by number")
	}
	links, err := graphs.New(graphs.Data{Nodes: d.Nodes, Links: d.Links, Weights: d.Weights})
	if err != nil {
		return err
	}
	component := links.LargestComponentNodes()
	parts, maskLength := z.takeSplit(d.Nodes, len(component))
	if z.used == nil {
		z.fail("there is no train_mask, idx_train or the like among %s", listed(z.names))
	}
	highest := slices.Max(slices.Concat(parts[train], parts[val], parts[test], []int{0}))
	switch fits := highest < len(component); {
	case z.err != nil:
	case d.SplitBy == "component" && (!fits || maskLength > len(component)):
		z.fail("the split does not fit the %d nodes of the largest component", len(component))
	case d.SplitBy == "component" || 0 < maskLength && maskLength < d.Nodes:
		d.note("the split numbers the nodes of the largest component")
		for _, nodes := range parts {
			for i, place := range nodes {
				nodes[i] = component[place]
			}
		}
	// A split of the component reaches nearly to its last number, and one of the graph goes on.
	case d.SplitBy == "" && maskLength == 0 && fits && component[highest] != highest && 4*(highest+1) >= 3*len(component):
		z.fail("it could number the graph's %d nodes or the %d of its largest component: "+
			"give File.SplitBy number or File.SplitBy component", d.Nodes, len(component))
	}
	z.noteArrays(d.SplitFile)
	z.noteNames("these arrays are ignored:", z.unused())
	return cmp.Or(z.err, d.setSplit(parts))
}

// takeSplit reads each part from a mask, of one of the given lengths, or from a
// list of nodes. maskLength is 0 if there are only lists.
func (z npzGraph) takeSplit(lengths ...int) (parts [3][]int, maskLength int) {
	for part := range parts {
		names := slices.DeleteFunc(slices.Clone(z.names), func(name string) bool { return partOf(name) != part })
		x := z.takeNumbers(names[max(0, slices.IndexFunc(names, isMaskName)):]...)
		switch {
		case x == nil:
		case isMaskName(x.name) || len(x.shape) == 2 && x.shape[1] > 1 || x.isBinary() && x.length > 2:
			parts[part], maskLength = z.marked(x, lengths)
			lengths = []int{maskLength}
		default:
			for i := range x.length {
				parts[part] = append(parts[part], z.whole(x, i, 0, z.Nodes))
			}
		}
	}
	if z.err != nil {
		return [3][]int{}, 0
	}
	return parts, maskLength
}

// marked returns the nodes of a mask, or of the first of several, and its length.
func (z npzGraph) marked(mask *ndarray, lengths []int) (nodes []int, length int) {
	if rows, _ := mask.size(); !slices.Contains(lengths, rows) {
		mask = mask.transposed()
	}
	length, splits := mask.size()
	if !slices.Contains(lengths, length) || splits == 0 {
		z.failAt(mask, "does not fit %d nodes", z.Nodes)
		return nil, 0
	}
	if splits > 1 {
		z.note("%q has %d splits, and the first is used", mask.name, splits)
	}
	for v := range length {
		if z.whole(mask, v, 0, 2) == 1 {
			nodes = append(nodes, v)
		}
	}
	return nodes, length
}
