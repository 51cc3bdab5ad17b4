package main

import (
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// This file reports what masks hold besides their weights, and so what masks.csv cannot.

// searchFields counts how the searches ended, and lists them for --json. A node without links has no rows in masks.csv.
func searchFields(masks *explain.Masks, g *graphs.Graph) []field {
	type search struct {
		ID      string          `json:"id"`
		Finding explain.Finding `json:"finding"`
		Proved  bool            `json:"proved"`
		Links   int             `json:"links"`
	}
	var searches []search
	ended, proved := map[explain.Finding]int{}, 0
	for _, mask := range masks.Nodes {
		if mask.Search == nil {
			return nil
		}
		searches = append(searches, search{g.ID(mask.Node), mask.Search.Finding, mask.Search.Proved, len(mask.Edges)})
		if ended[mask.Search.Finding]++; mask.Search.Proved {
			proved++
		}
	}
	return []field{
		{"found", ended[explain.Found]}, {"features_decide", ended[explain.FeaturesDecide]}, {"none_found", ended[explain.NoneFound]},
		{"proved", proved}, {"searches", jsonOnly{searches}},
	}
}

// shareFields counts the nodes whose Shapley values are exact, and lists for --json what each node's add up to.
func shareFields(masks *explain.Masks, g *graphs.Graph) []field {
	type sum struct {
		ID    string  `json:"id"`
		Whole float32 `json:"whole"`
		Bare  float32 `json:"bare"`
		Exact bool    `json:"exact"`
		Error float32 `json:"error"`
	}
	var sums []sum
	exact := 0
	for _, mask := range masks.Nodes {
		s := mask.Shares
		if s == nil {
			return nil
		}
		if sums = append(sums, sum{g.ID(mask.Node), s.Whole, s.Bare, s.Exact, s.Error}); s.Exact {
			exact++
		}
	}
	return []field{{"exact", exact}, {"shares", jsonOnly{sums}}}
}
