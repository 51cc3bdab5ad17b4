// Package embedding places nodes in space: DeepWalk from a graph's links, and
// t-SNE from any points to the plane.
package embedding

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/vptree"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Points is a row-major matrix with a row for each point.
type Points struct {
	Data  []float32
	Width int
}

// Len returns the number of points.
func (p Points) Len() int { return len(p.Data) / max(p.Width, 1) }

// Row returns a view of point i.
func (p Points) Row(i int) []float32 { return p.Data[i*p.Width:][:p.Width:p.Width] }

func (p Points) check() error {
	if p.Width < 1 || len(p.Data)%p.Width != 0 || p.Len() < 2 {
		return fmt.Errorf("embedding: %d numbers are not two or more points of width %d", len(p.Data), p.Width)
	}
	if i := slices.IndexFunc(p.Data, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }); i >= 0 {
		return fmt.Errorf("embedding: point %d holds %v", i/p.Width, p.Data[i])
	}
	return nil
}

type point struct {
	index int
	at    []float32
}

func (p *point) Distance(other vptree.Comparable) float64 {
	var sum float32
	for i, x := range other.(*point).at {
		sum += (x - p.at[i]) * (x - p.at[i])
	}
	return math.Sqrt(float64(sum))
}

type neighbour struct {
	index    int
	distance float64
}

// nearest returns each point's k nearest others, the nearest first.
func nearest(ctx context.Context, points Points, k int) ([][]neighbour, error) {
	all := make([]vptree.Comparable, points.Len())
	for i := range all {
		all[i] = &point{i, points.Row(i)}
	}
	tree, err := vptree.New(slices.Clone(all), 3, seeded.Rand(0, "vantage points"))
	if err != nil {
		return nil, err
	}
	found := make([][]neighbour, len(all))
	return found, inParts(ctx, len(all), func(from, to int) {
		for i := from; i < to; i++ {
			keeper := vptree.NewNKeeper(k + 1)
			tree.NearestSet(keeper, all[i])
			for _, kept := range keeper.Heap {
				if other := kept.Comparable.(*point).index; other != i {
					found[i] = append(found[i], neighbour{other, kept.Dist})
				}
			}
			slices.SortFunc(found[i], func(a, b neighbour) int { return cmp.Or(cmp.Compare(a.distance, b.distance), a.index-b.index) })
			found[i] = found[i][:min(k, len(found[i]))]
		}
	})
}

// inParts splits 0 to n-1 among the CPU's cores.
func inParts(ctx context.Context, n int, work func(from, to int)) error {
	const size = 256
	return device.Job{}.Each(ctx, (n+size-1)/size, func(part int) error {
		work(part*size, min((part+1)*size, n))
		return nil
	})
}

// Overlap returns the percentage of each point's k nearest neighbours whose
// label differs from its own, averaged over the points. It is 0 when the
// classes are apart.
func Overlap(ctx context.Context, points Points, labels []int, k int) (float64, error) {
	if err := points.check(); err != nil {
		return 0, err
	}
	if len(labels) != points.Len() || k < 1 {
		return 0, fmt.Errorf("embedding: overlap needs a label for each of %d points and a neighbour, not %d and %d",
			points.Len(), len(labels), k)
	}
	found, err := nearest(ctx, points, k)
	var differ, all float64
	for i, neighbours := range found {
		for _, n := range neighbours {
			if all++; labels[n.index] != labels[i] {
				differ++
			}
		}
	}
	return 100 * differ / all, err
}
