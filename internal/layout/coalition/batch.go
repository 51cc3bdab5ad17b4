package coalition

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/flat"
	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// batch is the Table that plays a fixed number of coalitions in each run of its program.
//
// The program's argument has a column for each coalition. It has a row for each player
// of each game, with 1 where that link is there, and then a row of ones and one of zeros.
type batch struct {
	program       *device.Program
	argument      *tensors.Tensor
	size, classes int
	firstPlayer   []int // each game's first row of the argument, and at last the row of ones
}

const (
	// cachedCost is the work, as Cost counts it, that a core does fastest in one run.
	cachedCost = 1 << 18
	// mostCost bounds a run's memory.
	mostCost = 1 << 23
	// fewestInRun is the number of coalitions below which an index costs more than what it moves.
	fewestInRun = 36
)

func (r *Runner) compile(games []Game, coalitions int) (_ Table, err error) {
	t := &batch{classes: r.bound.Outputs, firstPlayer: []int{0}}
	cost := 0
	for i, game := range games {
		t.firstPlayer = append(t.firstPlayer, t.firstPlayer[i]+len(game.Players))
		cost += r.Cost(game.Target, len(game.Players))
	}
	runs := (coalitions-1)/max(cachedCost/cost, min(fewestInRun, mostCost/cost), 2) + 1
	t.size = max((coalitions-1)/runs+1, 2) // a hop tells copied rows from others by their number
	if t.argument, err = r.device.Writable(t.ones()+2, t.size); err != nil {
		return nil, err
	}
	t.program, err = r.device.Compile(func(trace *device.Trace) []*graph.Node {
		return []*graph.Node{r.trace(trace, games, t)}
	})
	return t, err
}

func (t *batch) Piece() int { return t.size }

func (t *batch) Close() {
	t.program.Close()
	device.Free(t.argument)
}

func (t *batch) ones() int { return t.firstPlayer[len(t.firstPlayer)-1] }

func (t *batch) Logits(coalitions []Coalition) ([]float32, error) {
	games := len(t.firstPlayer) - 1
	logits := make([]float32, games*len(coalitions)*t.classes)
	for first := 0; first < len(coalitions); first += t.size {
		part := coalitions[first:min(first+t.size, len(coalitions))]
		if err := tensors.MutableFlatData(t.argument, func(present []float32) { t.fill(present, part) }); err != nil {
			return nil, err
		}
		out, err := t.program.Advance(nil, t.argument)
		if err != nil {
			return nil, err
		}
		for game := range games {
			copy(logits[(game*len(coalitions)+first)*t.classes:], out[0][game*t.size*t.classes:][:len(part)*t.classes])
		}
	}
	return logits, nil
}

func (t *batch) fill(present []float32, coalitions []Coalition) {
	unlisted := slices.Repeat([]float32{1}, t.size)
	copy(present[t.ones()*t.size:], unlisted)
	for column, c := range coalitions {
		if c.Alone {
			unlisted[column] = 0
		}
	}
	for player := range t.ones() {
		copy(present[player*t.size:], unlisted)
	}
	for game, first := range t.firstPlayer[:len(t.firstPlayer)-1] {
		rows := present[first*t.size : t.firstPlayer[game+1]*t.size]
		for column, c := range coalitions {
			for _, p := range c.Listed {
				if cell := int(p)*t.size + column; cell < len(rows) {
					rows[cell] = 1 - unlisted[column]
				}
			}
		}
	}
}

// trace returns the logits as [games x size, classes].
func (r *Runner) trace(trace *device.Trace, games []Game, t *batch) *graph.Node {
	trace.ForwardOnly = true
	b, present := r.bound, trace.Argument(device.Shape(t.ones()+2, t.size))
	levels, wirings := make([]flat.Level, b.Hops+1), make([]*flat.Wiring, b.Hops)
	for i, game := range games {
		top := &levels[b.Hops]
		top.Nodes, top.Ends = append(top.Nodes, game.Target), append(top.Ends, i+1)
	}
	for l := b.Hops - 1; l >= 0; l-- {
		levels[l], wirings[l] = flat.Expand(b.Graph, levels[l+1])
	}
	edges := r.playedEdges(games, t.firstPlayer, levels[0])

	p := b.NewPass(trace)
	for l, w := range wirings {
		h := newHop(p, w, len(levels[l].Nodes), t.size)
		rows := h.strengthRows(edges, levels[l+1], int32(t.ones()))
		h.Strength = graph.Reshape(h.PerEdge(rows, t.ones()+2).Gather(present), -1, 1)
		h.withLoops = func() *graph.Node {
			rows := slices.Clone(rows)
			for _, edges := range h.edgesOf {
				rows[edges[0]] = int32(t.ones())
			}
			return graph.Reshape(h.PerEdge(rows, t.ones()+2).Gather(present), -1, 1)
		}
		p.Hops = append(p.Hops, h)
	}
	p.Tally = func(c engine.Count) *graph.Node { return r.tally(p, c, levels[0], edges, present) }
	return ops.Copies(b.Logits(p, levels[0].Nodes, nil), len(games)*t.size)
}

// playedEdge is one edge of a player.
type playedEdge struct {
	graphs.Edge
	game   int
	player int32 // its row of the argument
	// from and to are the places of its ends among the game's rows, or ops.None. A level
	// starts with the nodes of the next, so a node has one place in all that hold it.
	from, to int32
}

func (r *Runner) playedEdges(games []Game, firstPlayer []int, inputs flat.Level) (played []playedEdge) {
	var edges []graphs.Edge
	for i, game := range games {
		first, end := inputs.Group(i)
		forget := r.number(inputs.Nodes[first:end])
		for k, l := range game.Players {
			if l.U == l.V {
				continue
			}
			edges = r.bound.Graph.AppendEdgesOf(edges[:0], l)
			for _, e := range edges {
				played = append(played, playedEdge{
					Edge: e, game: i, player: int32(firstPlayer[i] + k),
					from: r.place[e.Source] - 1, to: r.place[e.Target] - 1,
				})
			}
		}
		forget()
	}
	return played
}

// tally traces a count for level 0: that of the edges which always stay, plus those of the
// players that are present. Taking the absent ones from the whole count could miss 0 by rounding.
func (r *Runner) tally(p *engine.Pass, c engine.Count, inputs flat.Level, edges []playedEdge, present *graph.Node) *graph.Node {
	g, n := r.bound.Graph, len(inputs.Nodes)
	var players, rows []int32
	var amounts []float32
	for _, e := range edges {
		place := e.to
		if c.Of == engine.Outgoing {
			place = e.from
		}
		if place == ops.None || c.Of > engine.Outgoing {
			continue
		}
		first, _ := inputs.Group(e.game)
		players, rows, amounts = append(players, e.player), append(rows, int32(first)+place), append(amounts, 1)
		if c.Weighted {
			amounts[len(amounts)-1] = g.Weight(g.EdgeID(e.Edge))
		}
	}
	if len(rows) == 0 {
		return r.bound.HostTally(p, inputs.Nodes)(c)
	}
	fixed, fixedEdges := make([]float32, n), make([]float32, n)
	for row, v := range inputs.Nodes {
		fixed[row], fixedEdges[row] = c.At(g, g, v), engine.Count{Of: c.Of}.At(g, g, v)
	}
	for i, row := range rows {
		fixed[row] -= amounts[i]
		if fixedEdges[row]--; fixedEdges[row] == 0 {
			fixed[row] = 0
		}
	}
	t, order := p.Trace, ops.FastOrder(rows, n)
	counted := ops.NewIndex(t, ops.Reordered(players, order), ops.Dim(present, 0)).Gather(present)
	if c.Weighted {
		counted = graph.Mul(counted, t.Floats(ops.Reordered(amounts, order), len(order), 1))
	}
	sums := ops.NewIndex(t, ops.Reordered(rows, order), n).Sum(counted)
	return graph.Reshape(graph.Add(sums, t.Floats(fixed, n, 1)), -1, 1)
}
