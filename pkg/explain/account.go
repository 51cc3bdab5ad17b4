package explain

import (
	"context"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Account is one node's explanation in the few facts that a person reads. Each Answer in it is
// the model's on the graph with some links really deleted, whichever explainer chose them.
type Account struct {
	Node, Class int
	// Answer is on the graph as it is.
	Answer
	// For and Against have the strongest links on each side, AccountLinks at most.
	For, Against []Reason
	// Deleted is how many of the first links of For the answer Without is without: 3 at most.
	Deleted int
	Without Answer
	// The control deletes as many random links of the field, in each of ControlDraws draws. Control is the
	// mean confidence, and ControlChanges the number of draws that change the predicted class.
	Control        float32
	ControlChanges int
	// Shares and Search are the mask's own, and may be nil.
	Shares *Shares
	Search *Search
}

// Reason is a link of a mask, and the model's answer without that link alone.
type Reason struct {
	Edge
	Without Answer
}

// AccountLinks is the most links on each side of an Account.
const AccountLinks = 5

// ControlDraws is how often an Account's control draws its random links.
const ControlDraws = 8

// Accounts returns one for each mask, of either kind, in their order. A link that the graph
// lacks, as in a counterfactual with insertions, is left out.
func Accounts(ctx context.Context, model *gnn.Binding, masks *Masks, job device.Job) ([]Account, error) {
	if err := checkMasks(model, masks); err != nil {
		return nil, err
	}
	g, accounts, accountOf := model.Graph(), make([]Account, len(masks.Nodes)), map[int]*Account{}
	for i, mask := range masks.Nodes {
		mask = mask.OfLinks(g)
		a := Account{Node: mask.Node, Class: mask.Class, Shares: mask.Shares, Search: mask.Search}
		a.For, a.Against = reasons(inGraph(g, mask.For())), reasons(mask.Against())
		a.Deleted = min(len(a.For), leaders)
		accounts[i], accountOf[mask.Node] = a, &accounts[i]
	}
	if err := deleteReasons(ctx, model, masks.explained(), accountOf, job.Quiet()); err != nil {
		return nil, err
	}
	for draw := range ControlDraws {
		job.Report(draw, ControlDraws)
		game := func(r *coalition.Runner, v int) coalition.Game {
			links, random := r.Field(v), seeded.Rand(job.Seed, "control", v*ControlDraws+draw)
			random.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
			return coalition.Game{Target: v, Players: links[:min(len(links), accountOf[v].Deleted)]}
		}
		all := []coalition.Coalition{{Alone: true}}
		err := playAll(ctx, model, masks.explained(), all, DefaultMemory, job.Quiet(), game, func(v int, logits []float32) error {
			a := accountOf[v]
			answer := answerOf(logits, a.Class)
			if a.Control += answer.Confidence / ControlDraws; answer.Predicted != a.Predicted {
				a.ControlChanges++
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

func reasons(links []Edge) (reasons []Reason) {
	for _, e := range links[:min(len(links), AccountLinks)] {
		reasons = append(reasons, Reason{Edge: e})
	}
	return reasons
}

// deleteReasons fills in the answers: with every link, without the first few, and without each.
func deleteReasons(ctx context.Context, model *gnn.Binding, nodes []int, accountOf map[int]*Account, job device.Job) error {
	coalitions := []coalition.Coalition{{}, {Listed: coalition.First(leaders)}}
	for single := range slices.Chunk(coalition.First(2*AccountLinks), 1) {
		coalitions = append(coalitions, coalition.Coalition{Listed: single})
	}
	players := func(side []Reason) (links []graphs.Link) {
		for _, reason := range side {
			links = append(links, reason.ends())
		}
		return padded(links, AccountLinks)
	}
	game := func(_ *coalition.Runner, v int) coalition.Game {
		return coalition.Game{Target: v, Players: append(players(accountOf[v].For), players(accountOf[v].Against)...)}
	}
	return playAll(ctx, model, nodes, coalitions, DefaultMemory, job, game, func(v int, logits []float32) error {
		a := accountOf[v]
		answers := answersOf(logits, len(coalitions), a.Class)
		a.Answer, a.Without = answers[0], answers[1]
		for i := range a.For {
			a.For[i].Without = answers[2+i]
		}
		for i := range a.Against {
			a.Against[i].Without = answers[2+AccountLinks+i]
		}
		return nil
	})
}
