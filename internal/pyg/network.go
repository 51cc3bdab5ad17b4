package pyg

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

// Network is a recorded model, in the operations that gnnprobe has.
type Network struct {
	Name  string
	Steps []Step
	// The last step holds the logits. The model's forward returns them after
	// Ending, and as a vector if Flat.
	Ending Ending
	Flat   bool

	// Features and Attributes count the numbers that each node and each edge must have.
	Features, Attributes int
	Directed, Weighted   bool
	// AddsLoops, if not empty, names a step that meets both added self-loops and any
	// that the graph has. The network is then right only on a graph that has none.
	AddsLoops string

	// Weights holds the file's tensors, and some of them again as a step needs them.
	Weights map[string]tensorfile.Tensor
	Probes  []Probe

	// checksum is the recording's, and arrays says what its graph's file holds.
	checksum uint32
	arrays   struct{ features, weight, attributes bool }
}

// Logits returns the last step.
func (n *Network) Logits() Step { return n.Steps[len(n.Steps)-1] }

// Step gives a row of numbers for each node, or for each edge.
type Step struct {
	Op      Op
	Inputs  []int // earlier steps
	OnEdges bool
	Width   int
	// Source says where the step comes from, as in "net.py:12: relu".
	Source string
	// Recorded lists the recording's tensors that have the step's values.
	Recorded []int
}

// Op is one of the types below.
type Op any

// The graph's own numbers. Weights and attributes are 0 on added self-loops.
type (
	// Features is the input x.
	Features struct{}
	// EdgeWeights is one number for each edge.
	EdgeWeights struct{}
	// EdgeAttributes is all the edges' attributes.
	EdgeAttributes struct{}
	// AddedLoops is 1 on an added self-loop, and else 0.
	AddedLoops struct{}
	// Degree counts each node's edges, or sums their weights.
	Degree struct {
		Loops         Loops
		Out, Weighted bool
	}
	// Normalisation is the coefficient of each edge in PyG's gcn_norm.
	Normalisation struct {
		Loops                        Loops // before it adds its own
		AddLoops, Weighted, Improved bool
	}
)

// Operations on each row alone. Weights go by their names in Network.Weights.
type (
	// Function is any such operation that has no type of its own. Apply gets its
	// inputs as [rows, width] and its Tensors, and returns [rows, Step.Width].
	Function struct {
		Tensors []Tensor
		Apply   func(inputs, tensors []*graph.Node) *graph.Node
	}
	// Activation is one that package gnn has under that name.
	Activation struct{ Name string }
	// Leaky is a leaky ReLU.
	Leaky struct{ Slope float64 }
	// Add sums two inputs of one width.
	Add struct{}
	// Mul multiplies two inputs. The second may have a width of 1, or on edges a number for each head.
	Mul struct{}
	// Scale multiplies by Factor, and by a Tensor of one number if there is one.
	Scale struct {
		Factor float64
		Tensor *Tensor
	}
	// Concat puts its inputs side by side.
	Concat struct{}
	// Dropout acts in training alone.
	Dropout struct{ Rate float64 }
	// Linear has the weights Scope.weight and, with Bias, Scope.bias.
	Linear struct {
		Scope string
		Bias  bool
	}
	// Embedding looks its input up among the Count rows of Scope.weight.
	Embedding struct {
		Scope string
		Count int
	}
	// BatchNorm is torch's, with its weights in Scope.
	BatchNorm struct {
		Scope         string
		Eps, Momentum float64
		Affine        bool
	}
	// LayerNorm is torch's, with its weights in Scope.
	LayerNorm struct {
		Scope        string
		Eps          float64
		Affine, Bias bool
	}
)

// Tensor is one of Network.Weights that a step uses whole. Training changes it if it is Learned.
type Tensor struct {
	Name    string
	Learned bool
}

// Message passing.
type (
	// Gather gives each edge the row of its source, or of its target.
	Gather struct{ Target bool }
	// Masked applies any explainer's mask, as Reduce does too.
	Masked struct{}
	// Softmax normalises over the edges into each node.
	Softmax struct{ Loops Loops }
	// Reduce gives each node the sum, the mean or the maximum over the edges into it.
	Reduce struct {
		Loops Loops
		How   Reduction
	}
	// Layer is one of PyG's. A second input is its edge_attr, or an edge_weight
	// that is not the graph's own.
	Layer struct {
		Kind, Scope string
		Loops       Loops
		LayerOptions
		Weighted  bool // whether edge_weight is the graph's own
		Bias      bool
		Paired    bool // a GATConv with lin_src and lin_dst
		How       Reduction
		Fill      Reduction // of the attributes on added self-loops, unless there is a FillValue
		FillValue *float64
		LambdaMax float64
	}
)

// LayerOptions has the options of all the layers, under PyG's names.
type LayerOptions struct {
	AddSelfLoops  bool `json:"add_self_loops"`
	Alpha         float64
	Beta          bool
	Concat        bool
	Dropout       float64
	Heads         int
	Improved      bool
	K             int
	NegativeSlope float64 `json:"negative_slope"`
	Normalization string
	Normalize     bool
	Project       bool
	Residual      bool
	RootWeight    bool `json:"root_weight"`
	ShareWeights  bool `json:"share_weights"`
}

// Loops says which self-loops are among the edges.
type Loops int

// The choices of self-loops.
const (
	OwnLoops Loops = iota // those that the graph has
	NoLoops
	NewLoops  // one for each node, in place of the graph's
	BothLoops // one for each node, beside the graph's; only a Degree, or a Reduce that sums, has these
)

// Reduction is "sum", "mean" or "max".
type Reduction string

// Ending is the function, if any, that a model applies to its logits.
type Ending string

// The endings, under torch's names.
const (
	EndSoftmax    Ending = "softmax"
	EndLogSoftmax Ending = "log_softmax"
	EndSigmoid    Ending = "sigmoid"
	EndLogSigmoid Ending = "log_sigmoid"
)
