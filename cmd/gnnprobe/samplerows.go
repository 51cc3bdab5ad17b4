package main

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/routenet"
)

// sampleRows is a CSV file about samples' paths, or about their pairs.
type sampleRows struct {
	samples []*routenet.Sample
	named   bool // whether a row also gives its nodes
	columns []column
}

// column is a value for each row of each sample. A value of 0 is unknown, and stays empty.
type column struct {
	name   string
	values [][]float32
}

// place says what a row is about.
type place struct{ numbers, nodes []int }

func (r sampleRows) writePaths(w io.Writer) error {
	return r.write(w, []string{"sample", "path"}, []string{"source", "target"}, func(s *routenet.Sample) (places []place) {
		for p := range s.Paths {
			from, to := s.Ends(p)
			places = append(places, place{[]int{p}, []int{from, to}})
		}
		return places
	})
}

func (r sampleRows) writePairs(w io.Writer) error {
	return r.write(w, []string{"sample", "path", "link"}, []string{"source", "target", "link_source", "link_target"}, func(s *routenet.Sample) (places []place) {
		for p, route := range s.Paths {
			from, to := s.Ends(p)
			for _, l := range route.Links {
				places = append(places, place{[]int{p, l}, []int{from, to, s.Links[l].From, s.Links[l].To}})
			}
		}
		return places
	})
}

func (r sampleRows) write(w io.Writer, header, nodeHeader []string, placesOf func(*routenet.Sample) []place) error {
	for _, c := range r.columns {
		header = append(header, c.name)
	}
	if r.named {
		header = append(header, nodeHeader...)
	}
	out := csv.NewWriter(w)
	_ = out.Write(header) // a failed write surfaces in Error
	for i, s := range r.samples {
		for item, at := range placesOf(s) {
			row := []string{strconv.Itoa(i)}
			for _, number := range at.numbers {
				row = append(row, strconv.Itoa(number))
			}
			for _, c := range r.columns {
				row = append(row, knownNumber(c.values[i][item]))
			}
			for _, v := range at.nodes {
				row = append(row, table.Guard(s.Nodes[v]))
			}
			_ = out.Write(row[:len(header)])
		}
	}
	out.Flush()
	return out.Error()
}

func knownNumber(x float32) string {
	if x == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(x), 'g', -1, 32)
}
