package datasets

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// addJSON takes the lists of a JSON object as arrays. A list of ids becomes one of node numbers.
func (z npzGraph) addJSON(text string) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return fmt.Errorf("it is neither an .npz file, nor JSON with a list for each part: %w", err)
	}
	z.names = slices.Sorted(maps.Keys(object))
	lists, fitIDs, fitNumbers := map[string][]string{}, true, true
	for _, name := range slices.DeleteFunc(slices.Clone(z.names), func(name string) bool { return partOf(name) < 0 }) {
		var items []json.RawMessage
		if err := json.Unmarshal(object[name], &items); err != nil {
			return fmt.Errorf("%q is not a list", name)
		}
		for _, item := range items {
			id := string(item)
			isText := json.Unmarshal(item, &id) == nil
			_, isID := z.indexed().match(id)
			lists[name] = append(lists[name], table.AsRead(id))
			fitIDs = fitIDs && isID && !isMaskName(name)
			fitNumbers = fitNumbers && !isText && valueOf(id) < float64(z.Nodes)
		}
	}
	if z.SplitBy == "" && fitIDs && fitNumbers && z.IDs != nil {
		return errors.New("it could list ids, or node numbers from 0: give File.SplitBy id, number or component")
	}
	if z.SplitBy == "" && !fitNumbers {
		z.SplitBy = "id"
	}
	z.read = func(i int) (*ndarray, error) { return z.listedNodes(lists[z.names[i]]) }
	return nil
}

func (z npzGraph) listedNodes(items []string) (*ndarray, error) {
	numbers := make([]float64, len(items))
	for i, item := range items {
		var found bool
		if numbers[i], found = parseCell(item); z.SplitBy == "id" {
			var v int
			v, found = z.indexed().match(item)
			numbers[i] = float64(v)
		}
		if !found {
			return nil, fmt.Errorf("the graph has no node %.80q", item)
		}
	}
	return &ndarray{shape: []int{len(items)}, length: len(items), number: func(i int) float64 { return numbers[i] }}, nil
}
