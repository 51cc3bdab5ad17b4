package explain

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/internal/shapley"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Shapley shares a node's score out among the links of its receptive field. A link's weight is
// its Shapley value: what it adds on average, over all orders in which the links could be put
// back after all are really deleted. Links beyond the field stay, and so do their degrees.
//
// Its masks are ByLink, and have Shares. A node costs Samples passes over its field.
type Shapley struct {
	// Samples is the number of coalitions of links for each node. If it has no more than that,
	// its values are exact. The default is 10,000, or 4 for each link if that is more.
	Samples int
	// Score defaults to LogOdds.
	Score Score
	// TopK, Labels and Memory are as in GNNExplainer.
	TopK   int
	Labels gnn.Labels
	Memory int
}

// Shares says what a node's Shapley values add up to, and how far they can be trusted.
type Shares struct {
	// Whole is the score on the graph, and Bare that without the links of the node's field.
	// The values add up to the difference.
	Whole, Bare float32
	// Exact says that every coalition was tried. Otherwise Error estimates a value's standard error.
	Exact bool
	Error float32
}

// WithDefaults returns e with every default that does not depend on the graph written out.
func (e Shapley) WithDefaults() Shapley {
	e.Score, e.Labels = cmp.Or(e.Score, LogOdds), cmp.Or(e.Labels, gnn.PredictedLabels)
	e.Memory = cmp.Or(e.Memory, DefaultMemory)
	return e
}

func (Shapley) String() string { return "Shapley" }

// Explain implements Explainer.
func (e Shapley) Explain(ctx context.Context, model *gnn.Binding, targets []int, job device.Job) (*Masks, error) {
	const fewestSamples, mostSamples = 16, 1 << 24
	if e = e.WithDefaults(); e.Samples != 0 && (e.Samples < fewestSamples || e.Samples > mostSamples) {
		return nil, fmt.Errorf("explain: Shapley values take %d to %d samples, not %d", fewestSamples, mostSamples, e.Samples)
	}
	if err := e.Score.check(); err != nil {
		return nil, err
	}
	s, err := startGames(e.String(), model, targets, e.TopK, e.Labels, e.Memory, job)
	if err != nil {
		return nil, err
	}
	fields := newReach(model)
	for _, v := range s.targets {
		links := fields.size(v) // or fewer, where a link has two edges in the field
		if bytes := shapley.Bytes(links, e.samples(links)); bytes > e.Memory/job.On().Workers() {
			return nil, fmt.Errorf("explain: the Shapley values of node %s need about %d MB on each of %d workers, "+
				"over the memory budget of %d MB: take fewer samples", s.graph.ID(v), bytes>>20, job.On().Workers(), e.Memory>>20)
		}
	}
	return s.eachTarget(ctx, job, func(r *coalition.Runner, mask *Mask) error {
		return e.share(ctx, s, r, mask, seeded.Rand(job.Seed, "shapley", mask.Node))
	})
}

func (e Shapley) samples(links int) int { return cmp.Or(e.Samples, max(10_000, 4*links)) }

func (e Shapley) share(ctx context.Context, s *games, r *coalition.Runner, mask *Mask, random *rand.Rand) error {
	whole := e.Score.on(s.clean.Row(mask.Node), mask.Class)
	mask.Shares = &Shares{Whole: whole, Bare: whole, Exact: true}
	game := coalition.Game{Target: mask.Node, Players: r.Field(mask.Node)}
	if len(game.Players) == 0 {
		return nil
	}
	design := shapley.NewDesign(len(game.Players), e.samples(len(game.Players)), random)
	scores, bare, err := e.play(ctx, r, game, design.Sets, mask.Class)
	if err != nil {
		return err
	}
	values, deviation := design.Solve(scores, float64(whole)-float64(bare))
	mask.Shares.Bare, mask.Shares.Exact, mask.Shares.Error = bare, design.Exact(), float32(deviation)
	for p, value := range values {
		if !isFinite(float32(value)) {
			return s.notFinite(mask.Node)
		}
		mask.Edges = append(mask.Edges, linkEdge(game.Players[p], float32(value)))
	}
	mask.Edges = heaviest(mask.Edges, e.TopK)
	return nil
}

// play returns the score with each set alone and without it, and that with no player.
func (e Shapley) play(
	ctx context.Context, r *coalition.Runner, game coalition.Game, sets [][]int32, class int,
) (scores []shapley.Scores, bare float32, _ error) {
	// A node that is left with none of its own links hears nothing, so those coalitions need no pass.
	isOwn, own := make([]int, len(game.Players)), 0
	for p, l := range game.Players {
		if l.U == game.Target || l.V == game.Target {
			isOwn[p], own = 1, own+1
		}
	}
	scores = make([]shapley.Scores, len(sets))
	coalitions := append(make([]coalition.Coalition, 0, 1+2*len(sets)), coalition.Coalition{Alone: true})
	results := append(make([]*float32, 0, cap(coalitions)), &bare)
	var cutOff []*float32
	for i, set := range sets {
		listed := 0
		for _, p := range set {
			listed += isOwn[p]
		}
		add := func(alone, isCutOff bool, result *float32) {
			if isCutOff {
				cutOff = append(cutOff, result)
			} else {
				coalitions, results = append(coalitions, coalition.Coalition{Listed: set, Alone: alone}), append(results, result)
			}
		}
		add(true, listed == 0, &scores[i].With)
		add(false, listed == own, &scores[i].Without)
	}
	table, err := r.Open([]coalition.Game{game}, len(coalitions))
	if err != nil {
		return nil, 0, err
	}
	defer table.Close()
	err = coalition.Each(ctx, table, coalitions, func(i int, logits []float32) { *results[i] = e.Score.on(logits, class) })
	for _, result := range cutOff {
		*result = bare
	}
	return scores, bare, err
}
