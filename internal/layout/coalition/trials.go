package coalition

import (
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/layout/trial"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// byTrials is the Table that fits any game, network and device.
type byTrials struct {
	trials  *trial.Trials
	games   []Game
	classes int
}

func (byTrials) Piece() int { return 1 << 14 }
func (byTrials) Close()     {}

func (t byTrials) Logits(coalitions []Coalition) (logits []float32, _ error) {
	var rows []int32
	var pairs []graphs.Link
	for i, game := range t.games {
		for k, c := range coalitions {
			pairs = c.appendFlipped(pairs[:0], game.Players)
			rows = append(rows, t.trials.TryFor(game.Target, pairs))
			if last := i == len(t.games)-1 && k == len(coalitions)-1; !last && !t.trials.Full() {
				continue
			}
			out, err := t.trials.Run()
			if err != nil {
				return nil, err
			}
			for _, row := range rows {
				logits = append(logits, out[int(row)*t.classes:][:t.classes]...)
			}
			rows = rows[:0]
		}
	}
	return logits, nil
}

func (c Coalition) appendFlipped(pairs, players []graphs.Link) []graphs.Link {
	first := len(pairs)
	if c.Alone {
		pairs = append(pairs, players...)
	}
	for _, p := range c.Listed {
		switch {
		case int(p) >= len(players):
		case c.Alone:
			pairs[first+int(p)] = graphs.Link{}
		default:
			pairs = append(pairs, players[p])
		}
	}
	return slices.DeleteFunc(pairs, func(l graphs.Link) bool { return l.U == l.V })
}
