package graphs

import (
	"slices"
	"strconv"
)

// Split lists the nodes used to fit a model, to choose its epoch and to score it.
type Split struct{ Train, Val, Test []int }

// Data is what a Graph is made from. Only Nodes is required.
type Data struct {
	Name  string
	Nodes int
	// Links lists the edges, each from U to V. Reading says what becomes of them. By
	// default a pair may be named in either direction or in both.
	Links   []Link
	Reading Reading
	// Weights has a number for each of the links. The default is none.
	Weights []float32
	// Attributes has a column for each attribute, with a number for each of the links.
	Attributes [][]float32
	// AttributeNames names those columns. The default is no names.
	AttributeNames []string
	// EndNames and Spare are for readers of files: the columns that U and V were in, and
	// those that are left for ReadWith to choose from.
	EndNames [2]string
	Spare    Spare
	// IgnoredWeights counts the links with a number other than 1 that may or may not
	// be a weight, and so is not in Weights. ZeroWeights counts the zeros that a matrix
	// stored, which are not in Links. The graph's Cleaning reports both.
	IgnoredWeights, ZeroWeights int
	// Features has a row for each node. The default is the identity matrix.
	Features *Features
	// FeatureNames names their columns. The default is no names.
	FeatureNames []string
	// Benchmark marks a named data set. Training then defaults to the published
	// settings, so that results can be compared with the papers'.
	Benchmark bool
	// Labels has each node's class, or Unlabelled. The default is Unlabelled.
	Labels []int
	// Classes names the classes. The default is their numbers.
	Classes []string
	// IDs names the nodes in every output. The default is their numbers.
	IDs   []string
	Split Split
	// Notes say how the graph was read, and what was left out of it.
	Notes []string
	// Output is what the user's model gave on this graph in PyG, row by row, if it was
	// exported with it. OutputOf is the exporter's checksum of that model and graph.
	Output   []float32
	OutputOf uint32
}

// ID returns the name that the user knows node v by.
func (d *Data) ID(v int) string {
	if d.IDs == nil {
		return strconv.Itoa(v)
	}
	return d.IDs[v]
}

// withDefaults also copies d's slices, so that the caller cannot change the graph.
func withDefaults(d Data) Data {
	d.Links, d.Weights, d.Attributes, d.AttributeNames, d.Spare = nil, nil, nil, nil, nil
	d.Reading, d.Output = d.Reading.WithDefaults(), slices.Clone(d.Output)
	d.Labels, d.Classes, d.IDs = slices.Clone(d.Labels), slices.Clone(d.Classes), slices.Clone(d.IDs)
	d.FeatureNames, d.Notes = slices.Clone(d.FeatureNames), slices.Clone(d.Notes)
	d.Split = Split{slices.Clone(d.Split.Train), slices.Clone(d.Split.Val), slices.Clone(d.Split.Test)}
	if d.Features == nil {
		d.Features = identity(d.Nodes)
	}
	if len(d.Labels) == 0 {
		d.Labels = slices.Repeat([]int{Unlabelled}, d.Nodes)
	}
	if d.Classes == nil {
		for c := range min(slices.Max(d.Labels)+1, d.Nodes) {
			d.Classes = append(d.Classes, strconv.Itoa(c))
		}
	}
	return d
}

func (d *Data) checkNodes() error {
	switch {
	case d.Features.Rows() != d.Nodes:
		return invalid("%d rows of features for %d nodes", d.Features.Rows(), d.Nodes)
	case d.FeatureNames != nil && len(d.FeatureNames) != d.Features.Width():
		return invalid("%d names for %d features", len(d.FeatureNames), d.Features.Width())
	case len(d.Labels) != d.Nodes:
		return invalid("%d labels for %d nodes", len(d.Labels), d.Nodes)
	case d.IDs != nil && len(d.IDs) != d.Nodes:
		return invalid("%d ids for %d nodes", len(d.IDs), d.Nodes)
	}
	for v, label := range d.Labels {
		if label < Unlabelled || label >= len(d.Classes) {
			return invalid("node %d has label %d, but there are %d classes", v, label, len(d.Classes))
		}
	}
	seen := make(map[string]bool, len(d.IDs))
	for _, id := range d.IDs {
		if seen[id] {
			return invalid("two nodes have the id %q", id)
		}
		seen[id] = true
	}
	for _, v := range slices.Concat(d.Split.Train, d.Split.Val, d.Split.Test) {
		if v < 0 || v >= d.Nodes || d.Labels[v] == Unlabelled {
			return invalid("the split lists node %d, which is missing or unlabelled", v)
		}
	}
	return nil
}
