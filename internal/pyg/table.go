package pyg

import (
	"strings"

	"github.com/gomlx/gomlx/core/graph"
)

// operation says how to translate one of torch's or PyG's functions.
type operation struct {
	params    string // in the order of its positional arguments
	translate func(*translator) value
}

// table holds all that a recording may have, under plainName. A key lists names that share an entry.
var table = byName(map[string]operation{
	"input":              {"", (*translator).input},
	"weight":             {"", (*translator).weight},
	"write_through_view": {"input", (*translator).writeThroughView},

	// PyG's layers. Its others, and the user's own, are recorded as the operations below.
	"GCNConv SGConv APPNP": {"x edge_index edge_weight", (*translator).layer},
	"SAGEConv GraphConv":   {"x edge_index edge_weight size", (*translator).layer},
	"ChebConv":             {"x edge_index edge_weight batch lambda_max", (*translator).layer},
	"GATConv GATv2Conv":    {"x edge_index edge_attr size return_attention_weights", (*translator).layer},
	"TransformerConv":      {"x edge_index edge_attr return_attention_weights", (*translator).layer},

	// Message passing.
	"aggregate":             {"x index reduce t", (*translator).aggregate},
	"utils.scatter":         {"src index dim dim_size reduce", (*translator).scatter},
	"utils.softmax":         {"src index num_nodes dim", (*translator).edgeSoftmax},
	"utils.degree":          {"index num_nodes", (*translator).degree},
	"index_add scatter_add": {"input dim index src", (*translator).indexAdd},
	"gcn_norm":              {"edge_index edge_weight num_nodes improved add_self_loops flow", (*translator).gcnNorm},
	"remove_self_loops":     {"edge_index edge_attr", (*translator).removeLoops},

	"add_self_loops add_remaining_self_loops": {"edge_index edge_attr fill_value num_nodes", (*translator).addLoops},

	// Products and modules.
	"linear":        {"input weight bias", (*translator).linear},
	"matmul mm bmm": {"input other", (*translator).matmul},
	"addmm":         {"input mat1 mat2 beta alpha", (*translator).addmm},
	"embedding":     {"input weight padding_idx norm_type scale_grad_by_freq sparse", (*translator).embedding},
	"one_hot":       {"input num_classes", (*translator).oneHot},
	"batch_norm":    {"input running_mean running_var weight bias training momentum eps", (*translator).batchNorm},
	"layer_norm":    {"input normalized_shape weight bias eps", (*translator).layerNorm},
	"rms_norm":      {"input normalized_shape weight eps", (*translator).rmsNorm},
	"gru_cell":      {"input hx w_ih w_hh b_ih b_hh", (*translator).gruCell},

	"dropout dropout1d alpha_dropout": {"input p training inplace", (*translator).dropout},

	// Arithmetic.
	"add radd iadd":                  {"input other alpha", sum(1, 1)},
	"sub subtract isub":              {"input other alpha", sum(1, -1)},
	"rsub":                           {"input other", sum(-1, 1)},
	"mul multiply rmul imul":         {"input other", (*translator).product},
	"div divide true_divide truediv": {"input other", quotient("input", "other")},
	"rdiv rtruediv":                  {"input other", quotient("other", "input")},
	"neg negative":                   {"input", (*translator).negate},
	"lerp":                           {"input end weight", (*translator).lerp},
	"pow":                            {"input exponent", (*translator).pow},
	"square":                         {"input", power(2)},
	"sqrt":                           {"input", power(0.5)},
	"rsqrt":                          {"input", power(-0.5)},
	"reciprocal":                     {"input", power(-1)},
	"abs":                            {"input", unary(graph.Abs)},
	"sign":                           {"input", unary(graph.Sign)},
	"exp":                            {"input", (*translator).exp},
	"log":                            {"input", (*translator).log},
	"log1p":                          {"input", unary(graph.Log1p)},
	"sin":                            {"input", unary(graph.Sin)},
	"cos":                            {"input", unary(graph.Cos)},

	// Comparisons and choices.
	"maximum":              {"input other", binaryOp(graph.Max)},
	"minimum":              {"input other", binaryOp(graph.Min)},
	"clamp clip clamp_min": {"input min max", (*translator).clamp},
	"clamp_max":            {"input max", (*translator).clamp},
	"eq":                   {"input other", comparison(graph.Equal)},
	"ne":                   {"input other", comparison(graph.NotEqual)},
	"gt":                   {"input other", comparison(graph.GreaterThan)},
	"ge":                   {"input other", comparison(graph.GreaterOrEqual)},
	"lt":                   {"input other", comparison(graph.LessThan)},
	"le":                   {"input other", comparison(graph.LessOrEqual)},
	"isinf":                {"input", unary(isInfinite)},
	"where":                {"condition input other", choice("condition", "input", "other")},
	"masked_fill":          {"input mask value", choice("mask", "value", "input")},
	"setitem":              {"input mask value", (*translator).assign},

	// Activations.
	"relu tanh silu": {"input inplace", (*translator).activation},
	"leaky_relu":     {"input negative_slope inplace", (*translator).leakyReLU},
	"rrelu":          {"input lower upper training", (*translator).rrelu},
	"prelu":          {"input weight", (*translator).prelu},
	"elu celu selu":  {"input alpha inplace", (*translator).elu},
	"gelu":           {"input approximate", (*translator).gelu},
	"glu":            {"input dim", (*translator).glu},
	"softplus":       {"input beta threshold", (*translator).softplus},
	"hardtanh":       {"input min_val max_val inplace", (*translator).hardtanh},
	"relu6":          {"input", unary(relu6)},
	"hardsigmoid":    {"input", unary(hardSigmoid)},
	"hardswish":      {"input", unary(hardSwish)},
	"mish":           {"input", unary(mish)},
	"softsign":       {"input", unary(softSign)},
	"sigmoid":        {"input", squashing(EndSigmoid, graph.Sigmoid)},
	"log_sigmoid":    {"input", squashing(EndLogSigmoid, logSigmoid)},
	"softmax":        {"input dim", normalising(EndSoftmax, graph.Softmax)},
	"log_softmax":    {"input dim", normalising(EndLogSoftmax, graph.LogSoftmax)},

	// Reductions within a row.
	"sum":                            {"input dim keepdim", reducing(graph.ReduceSum)},
	"mean":                           {"input dim keepdim", reducing(graph.ReduceMean)},
	"logsumexp":                      {"input dim keepdim", reducing(reduceLogSumExp)},
	"max amax":                       {"input dim keepdim", extreme(graph.ReduceMax, graph.Max)},
	"min amin":                       {"input dim keepdim", extreme(graph.ReduceMin, graph.Min)},
	"var":                            {"input dim unbiased keepdim correction", spread(false)},
	"std":                            {"input dim unbiased keepdim correction", spread(true)},
	"norm":                           {"input p dim keepdim", (*translator).norm},
	"linalg_norm linalg_vector_norm": {"input ord dim keepdim", (*translator).norm},
	"normalize":                      {"input p dim eps", (*translator).normalize},

	// New tensors and copies.
	"zeros new_zeros zeros_like":                 {"*size", filled(0)},
	"ones new_ones ones_like":                    {"*size", filled(1)},
	"full full_like":                             {"size fill_value", (*translator).full},
	"to type type_as float double long int bool": {"input *how", (*translator).convert},
	"clone contiguous detach data cpu cuda":      {"input *how", (*translator).convert},

	// Shapes and indexing.
	"view view_as reshape reshape_as":     {"input *shape", (*translator).reshape},
	"flatten unflatten squeeze unsqueeze": {"input *shape", (*translator).reshape},
	"expand expand_as":                    {"input *shape", (*translator).expand},
	"repeat tile":                         {"input *shape", (*translator).repeat},
	"transpose t T":                       {"input dim0 dim1", (*translator).transpose},
	"permute":                             {"input *dims", (*translator).permute},
	"cat concat concatenate":              {"tensors dim", joining(0, false)},
	"hstack":                              {"tensors", joining(1, false)},
	"stack":                               {"tensors dim", joining(0, true)},
	"getitem":                             {"input index", (*translator).subscript},
	"index_select":                        {"input dim index", (*translator).indexSelect},
	"narrow":                              {"input dim start length", (*translator).narrow},
	"split chunk":                         {"input sizes dim", (*translator).split},
	"unbind":                              {"input dim", (*translator).unbind},
})

func byName(groups map[string]operation) map[string]operation {
	table := map[string]operation{}
	for names, op := range groups {
		for name := range strings.FieldsSeq(names) {
			table[name] = op
		}
	}
	return table
}

// writeThroughView is the recorder's note of a tensor that changed behind its back.
func (t *translator) writeThroughView() value {
	t.refuse("changes a tensor through another view of it, which is not supported: build a new tensor")
	return value{}
}
