package attack

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/gnnprobe/gnnprobe/internal/engine"
	"github.com/gnnprobe/gnnprobe/internal/layout/slope"
	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// The defaults of PRBCD and GRBCD.
const (
	defaultBlock = 250_000
	defaultSteps = 125
	maxBlock     = 100_000_000
)

// candidate is a pair in a block.
type candidate struct {
	softFlip
	linked bool // before the attack
	number int  // in the space of pairs
}

// blocks draws random blocks of the allowed pairs, and finds their slopes.
type blocks struct {
	Scene
	size      int
	allowance *Allowance
	space     pairSpace
	random    *rand.Rand
	slopes    *slope.Slopes
	pairs     []graphs.Link
}

func newBlocks(s Scene, size, steps, budget int, job device.Job) (*blocks, error) {
	size = cmp.Or(size, min(max(defaultBlock, 4*budget), maxBlock))
	if steps < 1 || size <= budget || size > maxBlock {
		return nil, fmt.Errorf("attack: the steps must be positive, and a block must hold more than the %d flips and %d pairs at most, "+
			"not %d and %d", budget, maxBlock, steps, size)
	}
	allowance := s.Allowance()
	return &blocks{
		Scene: s, size: size, allowance: allowance, space: allowance.pairs(),
		random: seeded.Rand(job.Seed, "blocks"), slopes: slope.New(engine.Of(s.Model), job),
	}, nil
}

// refill appends to block those kept, and new pairs up to about the block's
// size. Both lists are in the order of their numbers.
func (b *blocks) refill(block, kept []candidate) []candidate {
	g := b.Model.Graph()
	for number, l := range b.space.sample(b.random, b.size-len(kept)) {
		isNew := true
		for ; len(kept) > 0 && kept[0].number <= number; kept = kept[1:] {
			block, isNew = append(block, kept[0]), kept[0].number < number
		}
		if isNew && b.allowance.Allows(l) {
			block = append(block, candidate{newSoftFlip(l, 0), g.Linked(l.U, l.V), number})
		}
	}
	return append(block, kept...)
}

// flipped returns the candidates that are flipped at all.
func flipped(block []candidate) (flips []softFlip) {
	for _, c := range block {
		if c.amount > 0 {
			flips = append(flips, c.softFlip)
		}
	}
	return flips
}

// at sets the point at which slopesOf differentiates the loss.
func (b *blocks) at(flips []softFlip, loss Loss) error {
	edges, strengths := softEdges(b.Model.Graph(), flips)
	return b.slopes.At(edges, strengths, loss.on(b.Scene))
}

// slopesOf returns the loss's derivative along flipping each candidate.
func (b *blocks) slopesOf(ctx context.Context, block []candidate) ([]float32, error) {
	b.pairs = b.pairs[:0]
	for _, c := range block {
		b.pairs = append(b.pairs, c.link())
	}
	slopes, err := b.slopes.Of(ctx, b.pairs)
	for i := range slopes {
		if block[i].linked {
			slopes[i] = -slopes[i]
		}
	}
	return slopes, err
}
