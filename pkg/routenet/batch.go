package routenet

import (
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/gnnprobe/gnnprobe/internal/ops"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Batch lays out samples of any topologies as one network. Its paths are sorted
// by length, so those that have a k-th link are the first rows, and its pairs
// are listed hop by hop. Sizes are padded, so that similar batches share a program.
type Batch struct {
	Samples []*Sample
	// First is the place of the first sample among those given to EachBatch.
	First int
	// Paths and Pairs place each sample's paths and pairs among the batch's rows.
	Paths, Pairs Rows

	hops  []int // the rows of each hop
	links int   // the last is a sink for the padding
}

// Rows maps the items of each sample to the rows of a column.
type Rows struct {
	of    [][]int32
	Count int
}

// Spread returns a column with each sample's values in their rows, and 0 elsewhere.
func (r Rows) Spread(value func(sample, item int) float32) *tensors.Tensor {
	column := make([]float32, r.Count)
	for s, rows := range r.of {
		for i, row := range rows {
			column[row] = value(s, i)
		}
	}
	return tensors.FromFlatDataAndDimensions(column, r.Count, 1)
}

// Shares returns the column that averages over each sample's items.
func (r Rows) Shares() *tensors.Tensor {
	return r.Spread(func(sample, _ int) float32 { return 1 / float32(len(r.of[sample])) })
}

// Owners returns each row's sample, or -1.
func (r Rows) Owners() []int32 {
	owners := slices.Repeat([]int32{-1}, r.Count)
	for s, rows := range r.of {
		for _, row := range rows {
			owners[row] = int32(s)
		}
	}
	return owners
}

// Collect undoes Spread.
func (r Rows) Collect(column []float32) (values [][]float32) {
	for _, rows := range r.of {
		values = append(values, ops.Reordered(column, rows))
	}
	return values
}

func padded(n int) int { return ops.RoundUp(n, 16, 16) }

// NewBatch lays out samples that pass Check.
func NewBatch(samples []*Sample) *Batch {
	b := &Batch{Samples: samples}
	var counts []int // of the paths that end at each hop
	for _, s := range samples {
		for _, p := range s.Paths {
			counts = append(counts, make([]int, max(len(p.Links)-len(counts), 0))...)
			counts[len(p.Links)-1]++
		}
	}
	next, rows := make([]int, len(counts)), 0 // the next row for a path that ends at each hop
	b.hops = make([]int, len(counts))
	for hop, count := range slices.Backward(counts) {
		next[hop], rows = rows, padded(rows+count)
		b.hops[hop] = rows
	}
	var firstPair []int
	for _, rows := range b.hops {
		firstPair, b.Pairs.Count = append(firstPair, b.Pairs.Count), b.Pairs.Count+rows
	}
	for _, s := range samples {
		var paths, pairs []int32
		for _, p := range s.Paths {
			row := next[len(p.Links)-1]
			paths, next[len(p.Links)-1] = append(paths, int32(row)), row+1
			for hop := range p.Links {
				pairs = append(pairs, int32(firstPair[hop]+row))
			}
		}
		b.Paths.of, b.Pairs.of, b.links = append(b.Paths.of, paths), append(b.Pairs.of, pairs), b.links+len(s.Links)
	}
	b.Paths.Count, b.links = b.hops[0], padded(b.links+1)
	return b
}

// smallBatch is the most pairs that are not worth sharing between cores.
const smallBatch = 500

// Split cuts samples into consecutive groups of the size that d works through fastest.
func Split(d *device.Device, samples []*Sample) (groups [][]*Sample) {
	most, total := 3400, 0 // pairs: fewer pay too much for each operation, and more leave the cache
	if d.Accelerated() {
		most = 100_000
	}
	for _, s := range samples {
		total += s.Pairs()
	}
	if total > smallBatch {
		most = min(most, total/d.Workers()*11/10)
	}
	for start, i, pairs := 0, 0, 0; i < len(samples); i++ {
		if pairs += samples[i].Pairs(); i+1 == len(samples) || pairs+samples[i+1].Pairs() > most {
			groups, start, pairs = append(groups, samples[start:i+1]), i+1, 0
		}
	}
	return groups
}

func (b *Batch) shape() string { return fmt.Sprint(b.hops, b.links) }

// Inputs returns what View takes, with the features scaled as in RouteNet's code.
func (b *Batch) Inputs() []*tensors.Tensor {
	capacities, linkOfPair, first := make([]float32, b.links), slices.Repeat([]int32{int32(b.links - 1)}, b.Pairs.Count), 0
	for i, s := range b.Samples {
		for l, link := range s.Links {
			capacities[first+l] = (link.Capacity - 25) / 40
		}
		rows := b.Pairs.of[i]
		for _, p := range s.Paths {
			for _, l := range p.Links {
				linkOfPair[rows[0]], rows = int32(first+l), rows[1:]
			}
		}
		first += len(s.Links)
	}
	return []*tensors.Tensor{
		b.Paths.Spread(func(s, p int) float32 { return (b.Samples[s].Paths[p].Traffic - 0.17) / 0.13 }),
		tensors.FromFlatDataAndDimensions(capacities, b.links, 1),
		tensors.FromFlatDataAndDimensions(linkOfPair, b.Pairs.Count, 1),
	}
}

// View is a batch inside a trace.
type View struct {
	hops                          []int
	traffic, capacity, linkOfPair *graph.Node
}

// View puts the nodes that hold Inputs together.
func (b *Batch) View(inputs []*graph.Node) View {
	return View{b.hops, inputs[0], inputs[1], inputs[2]}
}

// byHop cuts a column over the pairs into one for each hop.
func (v View) byHop(column *graph.Node) (parts []*graph.Node) {
	start := 0
	for _, rows := range v.hops {
		parts, start = append(parts, ops.Rows(column, start, start+rows)), start+rows
	}
	return parts
}
