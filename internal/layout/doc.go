// Package layout is the folder of the ways to lay a graph out in tensors. Each
// package in it supplies the hops of an engine.Pass, for one kind of question:
//
//	flat     the reference hop, on which the others build
//	whole    every node, under soft edges; and the field of the training nodes
//	field    many receptive fields, each under a mask
//	occlude  each edge of those masked in turn
//	trial    many small edits of the graph
//	slope    a loss's slope along any pair of nodes
//	dense    a matrix of strengths for all pairs
//
// The tests here check that they all give one answer.
package layout
