package datasets

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/seeded"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Citations generates a synthetic graph that resembles a citation network.
// Papers arrive one by one, mostly cite well-cited papers of their own class,
// and use their class's words a little more than others. Its zero value, with
// seed 0, is the data set "demo".
type Citations struct {
	// Nodes defaults to 2,000, Classes to 6 and Features to 600.
	Nodes, Classes, Features int
	// Cites is the mean number of links that a new paper makes. The default is 2.
	Cites int
}

// Generate builds the graph in O(nodes x cites) time. The first twentieth of
// the nodes are for training, the next fifth for validation, and the last two
// fifths for testing.
func (c Citations) Generate(seed uint64) (*graphs.Graph, error) {
	c = Citations{cmp.Or(c.Nodes, 2000), cmp.Or(c.Classes, 6), cmp.Or(c.Features, 600), cmp.Or(c.Cites, 2)}
	if c.Classes < 1 || c.Nodes < c.Classes || c.Features < c.Classes || c.Cites < 1 {
		return nil, fmt.Errorf("datasets: a generated graph needs a class, a node and a feature for each class, and a citation: %+v", c)
	}
	random := seeded.Rand(seed, "citations")
	labels, nodes := make([]int, c.Nodes), make([]int, c.Nodes)
	for v := range labels {
		labels[v], nodes[v] = v%c.Classes, v
	}
	features, err := c.words(labels, random)
	if err != nil {
		return nil, err
	}
	trainEnd := max(c.Nodes/20, c.Classes)
	valEnd := min(trainEnd+c.Nodes/5, c.Nodes)
	return graphs.New(graphs.Data{
		Benchmark: true,
		Name:      "demo (synthetic)", Nodes: c.Nodes, Links: c.links(labels, random), Features: features, Labels: labels,
		Split: graphs.Split{Train: nodes[:trainEnd], Val: nodes[trainEnd:valEnd], Test: nodes[max(c.Nodes*3/5, valEnd):]},
	})
}

func (c Citations) links(labels []int, random *rand.Rand) (links []graphs.Link) {
	const withinClass = 0.78
	urns := make([][]int, c.Classes) // a paper is in its class's urn once, and again for each citation
	for _, v := range random.Perm(c.Nodes) {
		for range 1 + random.IntN(2*c.Cites-1) {
			class := labels[v]
			if random.Float64() > withinClass {
				class = random.IntN(c.Classes)
			}
			if urn := urns[class]; len(urn) > 0 {
				// Citing the newer half of the urn more keeps the hubs modest.
				cited := urn[max(random.IntN(len(urn)), random.IntN(len(urn)))]
				links, urns[class] = append(links, graphs.Link{U: v, V: cited}), append(urn, cited)
			}
		}
		urns[labels[v]] = append(urns[labels[v]], v)
	}
	return links
}

func (c Citations) words(labels []int, random *rand.Rand) (*graphs.Features, error) {
	const perPaper, topical = 18, 0.2
	offsets, vocabulary := []int{0}, c.Features/c.Classes
	var columns []int32
	for _, class := range labels {
		words := make([]int32, perPaper)
		for i := range words {
			if words[i] = int32(random.IntN(c.Features)); random.Float64() < topical {
				words[i] = int32(class*vocabulary + random.IntN(vocabulary))
			}
		}
		slices.Sort(words)
		columns = append(columns, slices.Compact(words)...)
		offsets = append(offsets, len(columns))
	}
	return graphs.SparseFeatures(c.Features, offsets, columns, slices.Repeat([]float32{1}, len(columns)))
}
