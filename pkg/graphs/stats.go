package graphs

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Summary has a graph's counts. An undirected link is two edges.
// An edge with an unlabelled end is neither intra-class nor inter-class.
type Summary struct {
	Nodes           int `json:"nodes"`
	Edges           int `json:"edges"`
	IntraClassEdges int `json:"intra_class_edges"`
	InterClassEdges int `json:"inter_class_edges"`
	Classes         int `json:"classes"`
	Features        int `json:"features"`
	Train           int `json:"train"`
	Val             int `json:"val"`
	Test            int `json:"test"`
}

// Summary counts the graph's parts.
func (g *Graph) Summary() Summary {
	split, labels := g.Split(), g.Labels()
	s := Summary{
		Nodes: g.NumNodes(), Edges: g.NumEdges(), Classes: len(g.Classes()), Features: g.Features().Width(),
		Train: len(split.Train), Val: len(split.Val), Test: len(split.Test),
	}
	for v, own := range labels {
		for _, u := range g.Neighbours(v) {
			switch other := labels[u]; {
			case own == Unlabelled || other == Unlabelled:
			case own == other:
				s.IntraClassEdges++
			default:
				s.InterClassEdges++
			}
		}
	}
	return s
}

// Checksum returns a SHA-256 of everything in the graph as it is read, but its name and notes.
func (g *Graph) Checksum() string {
	d, f := g.data, g.data.Features
	text := fmt.Appendf(nil, "%d %q %q", f.width, d.Classes, d.IDs)
	if d.FeatureNames != nil || d.Benchmark {
		text = fmt.Appendf(text, "%q %t", d.FeatureNames, d.Benchmark)
	}
	for _, list := range [][]int{g.sources.offsets, g.sources.nodes, f.offsets, d.Labels, d.Split.Train, d.Split.Val, d.Split.Test} {
		text = binary.AppendUvarint(text, uint64(len(list)))
		for _, x := range list {
			text = binary.AppendVarint(text, int64(x))
		}
	}
	var carried []float32
	if !d.Reading.Cleans() {
		text = fmt.Appendf(text, "%v %q", d.Reading, g.Columns())
		for id := Absent; id < g.NumEdges(); id++ {
			carried = g.AppendAttributes(append(carried, g.Weight(id)), id)
		}
	}
	hash := sha256.New()
	for _, part := range []any{text, f.columns, f.values, carried} {
		_ = binary.Write(hash, binary.LittleEndian, part) // fixed-size values into a hash cannot fail
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// ListChecksum returns a SHA-256 of the list of links as it was given, with all
// that another reading could take from it. Graphs that agree in both checksums
// agree under every reading.
func (g *Graph) ListChecksum() string {
	l, hash := g.list, sha256.New()
	text := fmt.Appendf(nil, "%d %d %d %q %t", len(l.ends), len(l.weights), len(l.attributes), l.names, l.keepsZeros)
	if l.spare != nil {
		text = append(text, l.spare.Checksum()...)
	}
	for _, p := range l.ends {
		text = binary.AppendUvarint(binary.AppendUvarint(text, uint64(p.source)), uint64(p.target))
	}
	for _, part := range []any{text, l.weights, slices.Concat(l.attributes...), l.rows, g.data.Output, g.data.OutputOf} {
		_ = binary.Write(hash, binary.LittleEndian, part) // as in Checksum
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Degrees returns each node's number of incoming edges.
func (g *Graph) Degrees() []float64 {
	degrees := make([]float64, g.NumNodes())
	for v := range degrees {
		degrees[v] = float64(g.Degree(v))
	}
	return degrees
}

// DegreeDistance returns the Kolmogorov-Smirnov distance between two graphs'
// degree distributions: 0 if they are equal, 1 if they do not overlap.
func DegreeDistance(a, b *Graph) float64 {
	x, y := a.Degrees(), b.Degrees()
	slices.Sort(x)
	slices.Sort(y)
	return stat.KolmogorovSmirnov(x, nil, y, nil)
}
