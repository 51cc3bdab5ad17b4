package datasets

import (
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Limits on what a few bytes of a file can ask room for.
const (
	maxNodes    = 50_000_000
	maxClasses  = 10_000
	maxFeatures = 1 << 24
)

// draft is a graph while its files are read.
type draft struct {
	File
	graphs.Data
	index idIndex
	// idColumnName says where the node table has its ids.
	idColumnName string
	// suspects are rows of the node table that are no nodes, unless a link names them.
	suspects []suspect
}

// finish supplies what the files left out.
func (d *draft) finish() (*graphs.Graph, error) {
	if d.Features == nil {
		d.FeatureNames = d.IDs
		d.note("there are no features: each node gets one of its own")
	}
	if len(d.Classes) == 0 {
		d.note("there are no labels")
	} else if len(d.Split.Train)+len(d.Split.Val)+len(d.Split.Test) == 0 {
		d.Split = d.StratifiedSplit(d.SplitSeed)
		d.note("there is no split: each class is split 60/20/20 at random, with split seed %d", d.SplitSeed)
	}
	g, err := graphs.New(d.Data)
	if err != nil {
		return nil, fmt.Errorf("datasets: %s: %w", d.Name, err)
	}
	return g, nil
}

// splitParts has the names of the split's parts, with the usual one first.
var splitParts = [][]string{{"train", "training"}, {"val", "valid", "validation", "dev"}, {"test", "testing"}}

// maskNames returns the names of the columns or arrays that mark a part's nodes.
func maskNames(part int) (names []string) {
	for _, name := range splitParts[part] {
		names = append(names, name+"_mask", name+"_masks")
	}
	return names
}

// setSplit takes the nodes of each of splitParts.
func (d *draft) setSplit(parts [3][]int) error {
	within := make([]string, d.Nodes)
	for part, nodes := range parts {
		slices.Sort(nodes)
		name := splitParts[part][0]
		for _, v := range nodes {
			switch {
			case v < 0 || v >= d.Nodes:
				return fmt.Errorf("the split lists node %d, but the nodes are 0 to %d", v, d.Nodes-1)
			case within[v] != "":
				return fmt.Errorf("the split has node %q in %s and again in %s", d.ID(v), within[v], name)
			case d.Labels == nil || d.Labels[v] == graphs.Unlabelled:
				return fmt.Errorf("the split has node %q in %s, but it has no label", d.ID(v), name)
			}
			within[v] = name
		}
	}
	d.Split = graphs.Split{Train: parts[0], Val: parts[1], Test: parts[2]}
	return nil
}

// sparseRows builds features a row at a time.
type sparseRows struct {
	ends    []int
	columns []int32
	values  []float32
}

func (r *sparseRows) add(column int, x float32) {
	if x != 0 {
		r.columns, r.values = append(r.columns, int32(column)), append(r.values, x)
	}
}

func (r *sparseRows) endRow() { r.ends = append(r.ends, len(r.values)) }

func (r *sparseRows) features(width int) (*graphs.Features, error) {
	if width > maxFeatures {
		return nil, fmt.Errorf("there are %d features, over the limit of %d", width, maxFeatures)
	}
	return graphs.SparseFeatures(width, append([]int{0}, r.ends...), r.columns, r.values)
}
