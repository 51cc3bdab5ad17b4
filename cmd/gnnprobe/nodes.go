package main

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// parseNodes reads ids and inclusive ranges of numeric ids, as in
// "3,7,100-200". An id with a comma goes in quotes. It returns each node once,
// and nil for no text.
func parseNodes(flag string, text *string, g *graphs.Graph) (nodes []int, _ error) {
	if text == nil {
		return nil, nil
	}
	byID, seen := g.NodesByID(), make([]bool, g.NumNodes())
	add := func(id string) error {
		v, found := byID[id]
		if !found {
			return fmt.Errorf("%s: %w", flag, g.NoNode(id))
		}
		if !seen[v] {
			nodes, seen[v] = append(nodes, v), true
		}
		return nil
	}
	list := csv.NewReader(strings.NewReader(*text))
	list.LazyQuotes, list.TrimLeadingSpace, list.FieldsPerRecord = true, true, -1
	rows, _ := list.ReadAll() // with lazy quotes, any text is a table
	parts := slices.Concat(rows...)
	if _, isID := byID[*text]; isID || len(parts) == 0 {
		parts = []string{*text}
	}
	for _, part := range parts {
		part = table.AsRead(part)
		first, last, isRange := parseRange(part)
		if _, isID := byID[part]; isID || !isRange {
			if err := add(part); err != nil {
				return nil, err
			}
			continue
		}
		if first > last {
			return nil, fmt.Errorf("%s: the range %s runs backwards", flag, part)
		}
		for id := first; id <= last; id++ {
			if err := add(strconv.Itoa(id)); err != nil {
				return nil, err
			}
		}
	}
	return nodes, nil
}

func parseRange(text string) (first, last int, ok bool) {
	from, to, _ := strings.Cut(text, "-")
	first, err1 := strconv.Atoi(strings.TrimSpace(from))
	last, err2 := strconv.Atoi(strings.TrimSpace(to))
	return first, last, err1 == nil && err2 == nil
}
