package embedding

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// DeepWalk (Perozzi, Al-Rfou and Skiena, 2014) places nodes that meet on random
// walks close together, by skip-gram with negative sampling. It sees no
// features. It runs on one core, which makes it repeatable.
//
// A walk goes from a node to one that sends to it, as a receptive field does, and
// ends where there is none. It picks an edge by the magnitude of its weight.
type DeepWalk struct {
	// Width is the number of dimensions. The default is 64.
	Width int
	// Walks start from each node, and have Length nodes. The defaults are 10 and 40.
	Walks, Length int
	// Window is the most steps between two nodes that meet. The default is 5.
	Window int
}

func (DeepWalk) String() string { return "DeepWalk" }

// WithDefaults returns d with every default written out.
func (d DeepWalk) WithDefaults() DeepWalk {
	d.Width, d.Window = cmp.Or(d.Width, 64), cmp.Or(d.Window, 5)
	d.Walks, d.Length = cmp.Or(d.Walks, 10), cmp.Or(d.Length, 40)
	return d
}

// Embed returns a point for each node, in O(nodes x walks x length x window x width) time.
func (d DeepWalk) Embed(ctx context.Context, g *graphs.Graph, job device.Job) (Points, error) {
	const firstRate = 0.025
	d = d.WithDefaults()
	if min(d.Width, d.Walks, d.Length, d.Window) < 1 {
		return Points{}, fmt.Errorf("embedding: DeepWalk's settings must be positive: %d, %d, %d and %d",
			d.Width, d.Walks, d.Length, d.Window)
	}
	n, random := g.NumNodes(), seeded.Rand(job.Seed, "deepwalk")
	model := skipGram{
		nodes:    Points{seeded.Uniform(random, n*d.Width, 0.5/float64(d.Width)), d.Width},
		contexts: Points{make([]float32, n*d.Width), d.Width},
		change:   make([]float32, d.Width),
	}
	for v := range n {
		for range int(math.Ceil(4 * math.Pow(float64(g.Degree(v)), 0.75))) {
			model.noise = append(model.noise, int32(v))
		}
	}
	walks := newRandomWalks(g, random)
	for round := range d.Walks {
		for i, start := range random.Perm(n) {
			if err := ctx.Err(); err != nil {
				return Points{}, err
			}
			rate := float32(firstRate * (1 - float64(round*n+i)/float64(d.Walks*n)))
			walk := walks.from(start, d.Length)
			for at, v := range walk {
				window := 1 + random.IntN(d.Window)
				for other := max(at-window, 0); other < min(at+window+1, len(walk)); other++ {
					if other != at {
						model.learn(walk[other], v, rate, random)
					}
				}
			}
		}
		job.Report(round+1, d.Walks)
	}
	return model.nodes, nil
}

type skipGram struct {
	nodes, contexts Points
	noise           []int32 // each node, about in proportion to its degree to the power 0.75
	change          []float32
}

// learn moves v towards a node that it met, and away from random ones.
func (s *skipGram) learn(v, met int, rate float32, random *rand.Rand) {
	const negatives = 5
	blas, width, node := blas32.Implementation(), s.nodes.Width, s.nodes.Row(v)
	clear(s.change)
	for draw := range negatives + 1 {
		other, want := met, float32(1)
		if draw > 0 {
			other, want = int(s.noise[random.IntN(len(s.noise))]), 0
		}
		row := s.contexts.Row(other)
		step := rate * (want - 1/(1+float32(math.Exp(-float64(blas.Sdot(width, node, 1, row, 1))))))
		blas.Saxpy(width, step, row, 1, s.change, 1)
		blas.Saxpy(width, step, node, 1, row, 1)
	}
	blas.Saxpy(width, 1, s.change, 1, node, 1)
}

// Classify embeds g and fits a logistic regression on its training nodes. It
// makes DeepWalk a victim for attack.Poison.
func (d DeepWalk) Classify(ctx context.Context, g *graphs.Graph, job device.Job) ([]int, error) {
	points, err := d.Embed(ctx, g, job)
	if err != nil {
		return nil, err
	}
	data, rows := g.Data(), make([][]float32, points.Len())
	for v := range rows {
		rows[v] = points.Row(v)
	}
	data.FeatureNames = nil
	if data.Features, err = graphs.DenseFeatures(rows); err != nil {
		return nil, err
	}
	if g, err = graphs.New(data); err != nil {
		return nil, err
	}
	return gnn.Training{Scaling: gnn.Raw}.Classify(ctx, logistic{}, g, job.Quiet())
}

type logistic struct{}

func (logistic) Forward(p gnn.Params, _ gnn.Layout, x gnn.Nodes, classes int) gnn.Nodes {
	return p.Bias("bias", gnn.Zeros, p.Linear("lin", gnn.Zeros, x, classes))
}
