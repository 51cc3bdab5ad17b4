package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Effect is what really deleting each node's top links does, with degrees and attention counted
// again. Fidelity only scales messages, which favours the explainers that optimise a mask.
type Effect struct {
	// Changed is the share of the nodes that then gain or lose the class explained. High is good.
	Changed float64
	// Fall is the mean fall in that class's probability. High is good.
	Fall float64
	// ChangedAlone is Changed when the top links stay, and the field's others are deleted. Low is good.
	ChangedAlone float64
}

// DeletionFidelity judges masks of either kind by that many of their most supporting links.
// A link that the graph lacks, as in a counterfactual with insertions, is left out.
func DeletionFidelity(ctx context.Context, model *gnn.Binding, masks *Masks, links int, job device.Job) (Effect, error) {
	if err := checkMasks(model, masks); err != nil {
		return Effect{}, err
	}
	if links < 1 {
		return Effect{}, fmt.Errorf("explain: cannot judge masks by their top %d links", links)
	}
	g, placeOf, longest := model.Graph(), map[int]int{}, 0
	for i, mask := range masks.Nodes {
		placeOf[mask.Node], longest = i, max(longest, len(mask.Edges))
	}
	links = min(links, longest)
	top := coalition.First(links)
	coalitions := []coalition.Coalition{{}, {Listed: top}, {Listed: top, Alone: true}}
	game := func(r *coalition.Runner, v int) coalition.Game {
		players, isTop := topLinks(g, masks.Nodes[placeOf[v]], links), map[graphs.Link]bool{}
		for _, l := range players {
			isTop[g.Link(l.U, l.V)] = true
		}
		others := slices.DeleteFunc(r.Field(v), func(l graphs.Link) bool { return isTop[g.Link(l.U, l.V)] })
		return coalition.Game{Target: v, Players: append(padded(players, links), others...)}
	}
	effects := make([]Effect, len(masks.Nodes))
	err := playAll(ctx, model, masks.explained(), coalitions, DefaultMemory, job, game, func(v int, logits []float32) error {
		class := masks.Nodes[placeOf[v]].Class
		answers := answersOf(logits, len(coalitions), class)
		changed := func(a Answer) float64 {
			if (a.Predicted == class) == (answers[0].Predicted == class) {
				return 0
			}
			return 1
		}
		effects[placeOf[v]] = Effect{changed(answers[1]), float64(answers[0].Confidence - answers[1].Confidence), changed(answers[2])}
		return nil
	})
	var sum Effect
	for _, e := range effects {
		sum = Effect{sum.Changed + e.Changed, sum.Fall + e.Fall, sum.ChangedAlone + e.ChangedAlone}
	}
	n := float64(len(effects))
	return Effect{sum.Changed / n, sum.Fall / n, sum.ChangedAlone / n}, err
}

// topLinks returns up to that many of the links of g that support the mask's class.
func topLinks(g *graphs.Graph, mask Mask, most int) []graphs.Link {
	links := linksOf(inGraph(g, mask.OfLinks(g).For()))
	return links[:min(len(links), most)]
}

// inGraph returns a new list of the links that g has.
func inGraph(g *graphs.Graph, links []Edge) []Edge {
	return slices.DeleteFunc(slices.Clone(links), func(e Edge) bool { return !g.Linked(int(e.Source), int(e.Target)) })
}

// padded adds players that do nothing, so that those after them have the same numbers in every game.
func padded(players []graphs.Link, n int) []graphs.Link {
	return append(players, make([]graphs.Link, n-len(players))...)
}

func answersOf(logits []float32, n, class int) (answers []Answer) {
	for row := range slices.Chunk(logits, len(logits)/n) {
		answers = append(answers, answerOf(row, class))
	}
	return answers
}
