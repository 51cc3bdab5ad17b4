package datasets

import (
	"fmt"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Advice names the options that would keep what the reading of a user's own graph left out.
func Advice(g *graphs.Graph) (advice []string) {
	if g.Notes() == nil || g.Benchmark() {
		return nil
	}
	add := func(count int, format string) {
		if count > 0 {
			advice = append(advice, fmt.Sprintf(format, count))
		}
	}
	c := g.Cleaning()
	add(c.Mirrored, "%d links are listed one way only, and are mirrored: if they have a direction, give File.Directed")
	add(c.Weights, "weights are ignored, though %d are not 1: to use them, give File.Weighted")
	add(c.Repeats+c.SelfLoops, "%d repeats and self-loops are dropped: to keep them, give File.Uncleaned")
	return advice
}
