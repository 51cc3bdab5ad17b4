package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/embedding"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/netxplain"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

// task loads what is not to be timed, and returns what is. That may give a note
// on its result.
type task func(r request, job device.Job) func() (note string)

var ctx = context.Background()

const budget = 0.05

var tasks = map[string]task{
	"load": func(r request, _ device.Job) func() string {
		if r.Input != "" {
			return func() string { return ignore(datasets.File{Path: r.Input}.Load(ctx)) }
		}
		return func() string { return ignore(load(r.Data), nil) }
	},
	"train": func(r request, job device.Job) func() string {
		g := load(r.Data)
		return func() string { return ignore(train(g, r.Model, job), nil) }
	},

	"deletion":          explaining(explain.Deletion{}),
	"exported-deletion": explaining(explain.Deletion{}),
	"shapley":           onTestNodes(explain.Shapley{Samples: 10_000}),
	"counterfactual":    onTestNodes(explain.Counterfactual{}),
	"subgraph":          onTestNodes(explain.Subgraph{}),

	"pagerank":             explaining(explain.PageRank{TopK: 2}),
	"gnnexplainer":         explaining(explain.GNNExplainer{TopK: 2}),
	"exported":             explaining(explain.GNNExplainer{TopK: 2}),
	"one-node":             explaining(explain.GNNExplainer{TopK: 2}, 10),
	"pgexplainer":          explaining(explain.PGExplainer{TopK: 2}),
	"learned":              explaining(explain.Learned{TopK: 2}),
	"saliency":             explaining(explain.Saliency{TopK: 2}),
	"integrated-gradients": explaining(explain.IntegratedGradients{TopK: 2}),
	"occlusion":            explaining(explain.Occlusion{TopK: 2}),
	"attention":            explaining(explain.Attention{TopK: 2}),
	"random":               explaining(explain.Random{TopK: 2}),
	"fidelity": judging(func(b *gnn.Binding, masks *explain.Masks, job device.Job) string {
		return ignore(explain.SoftFidelity(ctx, b, masks, job))
	}),
	"curve": judging(func(b *gnn.Binding, masks *explain.Masks, job device.Job) string {
		return ignore(explain.FidelityCurve(ctx, b, masks, []float64{0.5, 0.6, 0.7, 0.8, 0.9}, job))
	}),

	"search":       attacking(attack.Search{Budget: budget}),
	"quick-search": attacking(attack.Search{Budget: budget, Effort: 0.2}),
	"prbcd":        attacking(attack.PRBCD{Budget: budget}),
	"grbcd":        attacking(attack.GRBCD{Budget: budget}),
	"pgd":          attacking(attack.PGD{Budget: budget}),
	"minmax":       attacking(attack.MinMax{Budget: budget}),
	"meta":         attacking(attack.Meta{Budget: budget}),
	"dice":         attacking(attack.DICE{Budget: budget}),
	"rewire":       attacking(attack.Rewire{Budget: budget}),

	"t-sne": func(r request, job device.Job) func() string {
		p := lab.Must(r.binder()().Predict(job))
		return func() string {
			return ignore(embedding.TSNE{}.Embed(ctx, embedding.Points{Data: p.Logits, Width: p.Classes}, job))
		}
	},
	"iterative": func(_ request, job device.Job) func() string {
		model, samples := routenet.Shipped(), samples()
		return func() string { return ignore(netxplain.Iterative{}.Explain(ctx, model, samples, job)) }
	},
	"netxplain": func(_ request, job device.Job) func() string {
		model, samples := netxplain.Shipped(), samples()
		return func() string { return ignore(model.Explain(ctx, samples, job)) }
	},

	"start-up":      repeating(1, 1, graph.Add),
	"add-in-cache":  repeating(1<<12, 128, graph.Add),
	"add-in-memory": repeating(1<<3, 1<<13, graph.Add),
	"multiply":      repeating(1<<6, 512, graph.MatMul),
}

func ignore[T any](result T, err error) string {
	lab.Must(result, err)
	return ""
}

// binder loads the graph and the model. Each binding starts afresh, with no
// product of features and weights left from an earlier one.
func (r request) binder() func() *gnn.Binding {
	g, weights := load(r.Data), r.Weights
	if r.Export != "" {
		g = lab.Must(datasets.File{Path: filepath.Join(r.Export, "graph.npz")}.Load(ctx))
		weights = filepath.Join(r.Export, "model.safetensors")
	}
	model := lab.Must(gnn.Decode(lab.Must(os.ReadFile(weights)), gnn.Known{}))
	return func() *gnn.Binding { return lab.Must(model.On(g)) }
}

func explaining(e explain.Explainer, targets ...int) task {
	return func(r request, job device.Job) func() string {
		bind := r.binder()
		return func() string { return ignore(e.Explain(ctx, bind(), targets, job)) }
	}
}

// onTestNodes explains the first 100 test nodes that have a link, and notes for how many a search found links.
func onTestNodes(e explain.Explainer) task {
	return func(r request, job device.Job) func() string {
		bind := r.binder()
		g := bind().Graph()
		nodes := slices.DeleteFunc(slices.Sorted(slices.Values(g.Split().Test)), func(v int) bool { return g.Degree(v) == 0 })[:100]
		return func() string {
			masks := lab.Must(e.Explain(ctx, bind(), nodes, job)).Nodes
			if masks[0].Search == nil {
				return ""
			}
			return fmt.Sprint(len(slices.DeleteFunc(masks, func(m explain.Mask) bool { return len(m.Edges) == 0 })), " found")
		}
	}
}

func judging(judge func(*gnn.Binding, *explain.Masks, device.Job) string) task {
	return func(r request, job device.Job) func() string {
		bind := r.binder()
		masks := lab.Must(explain.Random{}.Explain(ctx, bind(), nil, device.Job{}))
		return func() string { return judge(bind(), masks, job) }
	}
}

func attacking(method attack.Method) task {
	return func(r request, job device.Job) func() string {
		bind, threat := r.binder(), attack.Threat{}
		if _, guided := method.(attack.Rewire); guided {
			threat.Masks = lab.Must(explain.GNNExplainer{TopK: 2}.Explain(ctx, bind(), nil, device.Job{}))
		}
		return func() string {
			return fmt.Sprintf("MCR %.1f", lab.Must(attack.Run(ctx, method, bind(), threat, job)).MCR)
		}
	}
}

// repeating opens the backend, and applies one operation many times to square
// matrices. That is on one core of the Go backend, and gives the machine's floors.
func repeating(times, side int, operation func(a, b *graph.Node) *graph.Node) task {
	return func(r request, _ device.Job) func() string {
		return func() string {
			return ignore(lab.Must(device.Open(r.Backend)).Eval(func(t *device.Trace) []*graph.Node {
				zeros := graph.BroadcastToDims(t.Floats([]float32{0}), side, side)
				last := ops.Repeat(0, times, []*graph.Node{zeros, graph.Neg(zeros)}, func(_ *graph.Node, x []*graph.Node) []*graph.Node {
					return []*graph.Node{operation(x[0], x[1]), x[1]}
				})
				return []*graph.Node{graph.ReduceAllSum(last[0])}
			}))
		}
	}
}
