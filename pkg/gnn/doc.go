// Package gnn has graph neural networks: their layers, their training, and their
// weight files.
//
// A [Layer] is written once, against [Layout], [Nodes] and [Edges]. Those hide
// how the graph is arranged in tensors, so the same layer is trained on the
// neighbourhood of the training nodes, explained on thousands of receptive
// fields at once, and attacked through soft edges or many small edits.
package gnn
