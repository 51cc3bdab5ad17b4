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

// table holds all that a recording may have, under plainName.
var table = spread(map[string]operation{
	"input":  {"", (*translator).input},
	"weight": {"", (*translator).weight},

	// PyG's layers. Its others, and the user's own, are recorded as the operations below.
	"GCNConv SGConv APPNP":              {"x edge_index edge_weight", (*translator).layer},
	"SAGEConv GraphConv":                {"x edge_index edge_weight size", (*translator).layer},
	"ChebConv":                          {"x edge_index edge_weight batch lambda_max", (*translator).layer},
	"GATConv GATv2Conv TransformerConv": {"x edge_index edge_attr size return_attention_weights", (*translator).layer},

	// Message passing.
	"aggregate":                {"x index reduce", (*translator).aggregate},
	"utils.scatter":            {"src index dim dim_size reduce", (*translator).scatter},
	"utils.softmax":            {"src index num_nodes dim", (*translator).edgeSoftmax},
	"utils.degree":             {"index num_nodes", (*translator).degree},
	"index_add scatter_add":    {"input dim index src", (*translator).indexAdd},
	"gcn_norm":                 {"edge_index edge_weight num_nodes improved add_self_loops flow", (*translator).gcnNorm},
	"remove_self_loops":        {"edge_index edge_attr", (*translator).removeLoops},
	"add_self_loops":           {"edge_index edge_attr fill_value num_nodes", (*translator).addLoops},
	"add_remaining_self_loops": {"edge_index edge_attr fill_value num_nodes", (*translator).addLoops},

	// Modules with weights.
	"linear":     {"input weight bias", (*translator).linear},
	"matmul mm":  {"input other", (*translator).matmul},
	"addmm":      {"input mat1 mat2 beta alpha", (*translator).addmm},
	"embedding":  {"input weight padding_idx norm_type scale_grad_by_freq sparse", (*translator).embedding},
	"batch_norm": {"input running_mean running_var weight bias training momentum eps", (*translator).batchNorm},
	"layer_norm": {"input normalized_shape weight bias eps", (*translator).layerNorm},

	"dropout alpha_dropout": {"input p training inplace", (*translator).dropout},

	// Arithmetic.
	"add radd iadd":                    {"input other alpha", sum(1, 1)},
	"sub subtract isub":                {"input other alpha", sum(1, -1)},
	"rsub":                             {"input other", sum(-1, 1)},
	"mul multiply rmul imul":           {"input other", (*translator).product},
	"div divide true_divide truediv":   {"input other", quotient("input", "other")},
	"rdiv rtruediv":                    {"input other", quotient("other", "input")},
	"neg negative":                     {"input", func(t *translator) value { return t.mul(t.rows("input"), numberOf(-1)) }},
	"pow":                              {"input exponent", func(t *translator) value { return t.power(t.rows("input"), t.float("exponent", 1)) }},
	"square":                           {"input", power(2)},
	"sqrt":                             {"input", power(0.5)},
	"rsqrt":                            {"input", power(-0.5)},
	"reciprocal":                       {"input", power(-1)},
	"maximum":                          {"input other", binaryOp(graph.Max)},
	"minimum":                          {"input other", binaryOp(graph.Min)},
	"clamp clip clamp_min":             {"input min max", (*translator).clamp},
	"clamp_max":                        {"input max", (*translator).clamp},
	"eq":                               {"input other", comparison(graph.Equal)},
	"ne":                               {"input other", comparison(graph.NotEqual)},
	"gt":                               {"input other", comparison(graph.GreaterThan)},
	"ge":                               {"input other", comparison(graph.GreaterOrEqual)},
	"lt":                               {"input other", comparison(graph.LessThan)},
	"le":                               {"input other", comparison(graph.LessOrEqual)},
	"isinf":                            {"input", unary(isInfinite)},
	"where":                            {"condition input other", choice("condition", "input", "other")},
	"masked_fill":                      {"input mask value", choice("mask", "value", "input")},
	"setitem":                          {"input mask value", (*translator).assign},
	"zeros new_zeros zeros_like":       {"*size", filled(0)},
	"ones new_ones ones_like":          {"*size", filled(1)},
	"full full_like":                   {"size fill_value", func(t *translator) value { return filled(t.float("fill_value", 0))(t) }},
	"abs":                              {"input", unary(graph.Abs)},
	"exp":                              {"input", (*translator).exp},
	"log":                              {"input", (*translator).log},
	"log1p":                            {"input", unary(graph.Log1p)},
	"sin":                              {"input", unary(graph.Sin)},
	"cos":                              {"input", unary(graph.Cos)},
	"relu tanh silu":                   {"input inplace", (*translator).activation},
	"leaky_relu":                       {"input negative_slope inplace", (*translator).leakyReLU},
	"prelu":                            {"input weight", (*translator).prelu},
	"elu celu selu":                    {"input alpha inplace", (*translator).elu},
	"gelu":                             {"input approximate", (*translator).gelu},
	"softplus":                         {"input beta threshold", (*translator).softplus},
	"hardtanh":                         {"input min_val max_val inplace", (*translator).hardtanh},
	"relu6":                            {"input", unary(relu6)},
	"hardsigmoid":                      {"input", unary(hardSigmoid)},
	"hardswish":                        {"input", unary(hardSwish)},
	"mish":                             {"input", unary(mish)},
	"softsign":                         {"input", unary(softSign)},
	"sigmoid":                          {"input", squashing(EndSigmoid, graph.Sigmoid)},
	"log_sigmoid":                      {"input", squashing(EndLogSigmoid, logSigmoid)},
	"softmax":                          {"input dim", normalising(EndSoftmax, graph.Softmax)},
	"log_softmax":                      {"input dim", normalising(EndLogSoftmax, graph.LogSoftmax)},
	"normalize":                        {"input p dim eps", (*translator).normalize},
	"sum":                              {"input dim keepdim", reducing(graph.ReduceSum)},
	"mean":                             {"input dim keepdim", reducing(graph.ReduceMean)},
	"max amax":                         {"input dim keepdim", extreme(graph.ReduceMax, graph.Max)},
	"min amin":                         {"input dim keepdim", extreme(graph.ReduceMin, graph.Min)},
	"norm linalg_norm":                 {"input p dim keepdim ord", (*translator).norm},
	"linalg_vector_norm":               {"input ord dim keepdim", (*translator).norm},
	"to type type_as float double":     {"input *how", (*translator).convert},
	"long int bool cpu cuda":           {"input *how", (*translator).convert},
	"clone contiguous detach data":     {"input", (*translator).convert},
	"requires_grad to_dense as_tensor": {"input *how", (*translator).convert},

	// Shapes.
	"view view_as reshape reshape_as":     {"input *shape", (*translator).reshape},
	"flatten unflatten squeeze unsqueeze": {"input *shape", (*translator).reshape},
	"expand expand_as":                    {"input *shape", (*translator).expand},
	"transpose t T":                       {"input dim0 dim1", (*translator).transpose},
	"permute":                             {"input *dims", (*translator).permute},
	"cat concat concatenate":              {"tensors dim", joining(0, false)},
	"hstack":                              {"tensors", joining(1, false)},
	"stack":                               {"tensors dim", joining(0, true)},
	"getitem":                             {"input index", (*translator).subscript},
	"index_select":                        {"input dim index", (*translator).indexSelect},
	"split chunk":                         {"input sizes dim", (*translator).split},
	"unbind":                              {"input dim", (*translator).unbind},

	// What the recorder cannot follow.
	"write_through_view": {"input", func(t *translator) value {
		t.refuse("changes a tensor through another view of it, which is not supported: build a new tensor")
		return value{}
	}},
})

// spread gives each of a key's names an entry of its own.
func spread(groups map[string]operation) map[string]operation {
	table := map[string]operation{}
	for names, op := range groups {
		for name := range strings.FieldsSeq(names) {
			table[name] = op
		}
	}
	return table
}
