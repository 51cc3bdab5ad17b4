package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/gnnprobe/gnnprobe/internal/fewest"
	"github.com/gnnprobe/gnnprobe/internal/layout/coalition"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Deletion chooses its leaders together, from a shortlist of the links that weigh most alone.
const leaders, shortlisted = 3, 7

// kept returns how many of a node's heaviest links are needed, or 0 for all.
func (e Deletion) kept() int {
	if e.TopK == 0 {
		return 0
	}
	return max(e.TopK, shortlisted)
}

// chooseLeaders puts each mask in order, and cuts it to TopK.
func (e Deletion) chooseLeaders(ctx context.Context, s *games, job device.Job) error {
	size := min(cmp.Or(e.TopK, leaders), leaders)
	var sets []coalition.Coalition // the first is the heaviest links
	for _, players := range combin.Combinations(shortlisted, size) {
		var set coalition.Coalition
		for _, p := range players {
			set.Listed = append(set.Listed, int32(p))
		}
		sets = append(sets, set)
	}
	maskOf := func(v int) *Mask { return &s.Nodes[s.place[v]] }
	game := func(r *coalition.Runner, v int) coalition.Game {
		mask := maskOf(v)
		mask.Edges = heaviest(mask.Edges, e.kept())
		links := linksOf(mask.Edges)
		r.Orient(v, e.Reach, links)
		for i, l := range links {
			mask.Edges[i] = linkEdge(l, mask.Edges[i].Weight)
		}
		return coalition.Game{Target: v, Players: links[:min(len(links), shortlisted)]}
	}
	return playAll(ctx, s.model, s.targets, sets, e.Memory, job, game, func(v int, logits []float32) error {
		mask := maskOf(v)
		mask.lead(e.bestSet(s, *mask, sets, logits))
		mask.Edges = mask.Edges[:min(len(mask.Edges), cmp.Or(e.TopK, len(mask.Edges)))]
		return nil
	})
}

// bestSet returns the set whose deletion takes the class away or, failing that, lowers its
// score most. It returns none unless that set does more than the heaviest links.
func (e Deletion) bestSet(s *games, mask Mask, sets []coalition.Coalition, logits []float32) (best []int32) {
	clean := s.clean.Row(mask.Node)
	var lowest float32
	var takenAway bool
	for i, set := range sets {
		if i > 0 && int(slices.Max(set.Listed)) >= len(mask.Edges) {
			continue
		}
		row := logits[i*len(clean):][:len(clean)]
		score, loses := e.Score.on(row, mask.Class), fewest.Change{Class: mask.Class}.Gap(row) < 0
		if i == 0 {
			lowest, takenAway = score-e.Score.noise(clean, mask.Class), loses
			continue
		}
		// A link that counts against the class must not lead just because it does the least harm.
		supports := mask.Edges[slices.Max(set.Listed)].Weight > 0
		if supports && (loses && !takenAway || loses == takenAway && score < lowest) {
			best, lowest, takenAway = set.Listed, score, loses
		}
	}
	return best
}

// lead moves the edges in those places, which ascend, to the front. It raises their weights
// as far as the order needs.
func (m *Mask) lead(places []int32) {
	for i, place := range places {
		leader := m.Edges[place]
		copy(m.Edges[i+1:], m.Edges[i:place])
		m.Edges[i] = leader
	}
	for i := len(places) - 1; i >= 0; i-- {
		m.Edges[i].Weight = max(m.Edges[i].Weight, math.Nextafter32(m.Edges[i+1].Weight, math.MaxFloat32))
	}
}
