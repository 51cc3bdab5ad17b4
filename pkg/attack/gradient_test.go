package attack

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestProjectionMatchesPlainBisection(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, budget := range []float64{3, 200, 1e6} {
		p, values := projection{budget: budget}, make([]float32, 20000)
		for i := range values {
			if values[i] = float32(random.NormFloat64()); values[i] > p.shift {
				p.add(softFlip{u: int32(i), amount: values[i]})
			}
		}
		got, want := make([]float32, len(values)), make([]float32, len(values))
		for _, f := range p.result() {
			got[f.u] = f.amount
		}
		for low, high := 0.0, 10.0; high-low > 1e-9; {
			shift, sum := (low+high)/2, 0.0
			for i, x := range values {
				want[i] = float32(min(max(float64(x)-shift, 0), 1))
				sum += float64(want[i])
			}
			if sum > budget {
				low = shift
			} else {
				high = shift
			}
		}
		fx.Near(t, "amounts", got, want, 1e-4)
	}
}

func matrixOf(data []float32, rows int) *mat.Dense {
	m := mat.NewDense(rows, len(data)/rows, nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(data[i*len(data)/rows+j]) }, m)
	return m
}

func product(factors ...mat.Matrix) *mat.Dense {
	var m mat.Dense
	m.Product(factors...)
	return &m
}

// plainMetaLoss trains the surrogate as the paper writes it, in float64, with
// one pair flipped by some amount.
func plainMetaLoss(s Scene, start [][]float32, epochs int, pair graphs.Link, amount float64) (loss float64) {
	g := s.Model.Graph()
	n, train := g.NumNodes(), g.Split().Train
	a := mat.NewDense(n, n, nil)
	for _, e := range g.Edges() {
		a.Set(e.Target, e.Source, a.At(e.Target, e.Source)+float64(g.Weight(g.EdgeID(e))))
	}
	a.Apply(func(target, source int, weight float64) float64 {
		switch {
		case source == target:
			return 1
		case g.Link(source, target) != pair:
			return weight
		case g.Linked(source, target):
			return weight * (1 - amount)
		}
		return amount * float64(g.Weight(graphs.Absent))
	}, a)
	degrees := mat.DenseCopyOf(a)
	a.Apply(func(u, v int, x float64) float64 {
		return x / math.Sqrt(mat.Sum(degrees.RowView(u))*mat.Sum(degrees.RowView(v)))
	}, a)

	z := product(a, a, matrixOf(surrogateFeatures(g.Features()), n))
	w := []*mat.Dense{matrixOf(start[0], g.Features().Width()), matrixOf(start[1], surrogateHidden)}
	velocity := []*mat.Dense{matrixOf(make([]float32, len(start[0])), g.Features().Width()),
		matrixOf(make([]float32, len(start[1])), surrogateHidden)}
	for range epochs {
		logits, residual := product(z, w[0], w[1]), mat.NewDense(n, len(g.Classes()), nil)
		for _, v := range train {
			for c, logit := range logits.RawRowView(v) {
				residual.Set(v, c, (math.Exp(logit-floats.LogSumExp(logits.RawRowView(v)))-map[bool]float64{true: 1}[c == g.Labels()[v]])/float64(len(train)))
			}
		}
		for i, gradient := range []*mat.Dense{product(z.T(), residual, w[1].T()), product(w[0].T(), z.T(), residual)} {
			velocity[i].Apply(func(r, c int, x float64) float64 { return surrogateMomentum*x + gradient.At(r, c) }, velocity[i])
			w[i].Apply(func(r, c int, x float64) float64 { return x - surrogateRate*velocity[i].At(r, c) }, w[i])
		}
	}
	logits := product(z, w[0], w[1])
	for _, v := range s.Targets {
		loss += (floats.LogSumExp(logits.RawRowView(v)) - logits.At(v, s.Labels[v])) / float64(len(s.Targets))
	}
	return loss
}

func TestMetaGradientMatchesFiniteDifferences(t *testing.T) {
	checkMetaGradient(t, fx.Model("gcn"))
	for _, directed := range []bool{false, true} {
		checkMetaGradient(t, fx.Untrained(gnn.GCN{}, fx.Tangled(48, graphs.Reading{Directed: directed, Weighted: true}, 0)))
	}
}

func checkMetaGradient(t *testing.T, model *gnn.Binding) {
	const epochs, step = 30, 1e-5
	g := model.Graph()
	s := Scene{Model: model, Targets: g.Split().Test, Labels: g.Labels()}
	pairs := slices.Concat(slices.Collect(g.Links())[:3], []graphs.Link{{U: 3, V: 47}, {U: 30, V: 40}, {U: 46, V: 47}, {U: 1, V: 0}})
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		a, start := fx.Must(newAdjacency(g)), newSurrogate(s, rand.New(rand.NewPCG(1, 1)))
		program := fx.Must(job.Device.Compile(func(t *device.Trace) []*graph.Node {
			matrix := t.Argument(a.matrix.Shape())
			return autodiff.Gradient(Meta{Epochs: epochs}.loss(t, s, matrix, t.Arguments(start)), matrix)
		}))
		defer program.Close()
		var got, want []float64
		fx.Must(0, a.slopes(program, start, func(f softFlip, slope float32) float32 {
			if slices.Contains(pairs, f.link()) {
				at := func(amount float64) float64 {
					return plainMetaLoss(s, fx.Must(device.Read(start...)), epochs, f.link(), amount)
				}
				got, want = append(got, float64(slope)), append(want, (at(step)-at(-step))/(2*step))
			}
			return float32(math.Inf(-1))
		}))
		fx.Near(t, "slopes", got, want, 1e-5)
	})
}
