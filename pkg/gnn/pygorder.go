package gnn

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

func namesOf(layers []foundLayer) (names []string) {
	for _, l := range layers {
		names = append(names, l.Name)
	}
	return names
}

func inGivenOrder(layers []foundLayer, order []string) ([]foundLayer, error) {
	if !slices.Equal(namesOf(layers), slices.Sorted(slices.Values(order))) {
		return nil, fmt.Errorf("gnn: the file has the layers %q, not %q", namesOf(layers), order)
	}
	slices.SortFunc(layers, func(a, b foundLayer) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) })
	return layers, nil
}

var lastNumber = regexp.MustCompile(`(\d{1,9})\D*$`)

// numbered parts a name such as convs.10 into its number and the rest.
func numbered(name string) (series string, number int) {
	at := lastNumber.FindStringSubmatchIndex(name)
	if at == nil {
		return name, 0
	}
	number, _ = strconv.Atoi(name[at[2]:at[3]])
	return name[:at[2]] + "#" + name[at[3]:], number
}

// inOnlyOrder returns the one order in which each layer takes the width that
// the one before gives, and layers named by number keep to their numbers. A
// file's own order says nothing: safetensors sorts by name.
func inOnlyOrder(layers []foundLayer) ([]foundLayer, error) {
	bySeries := map[string][]foundLayer{}
	for _, l := range layers {
		series, _ := numbered(l.Name)
		bySeries[series] = append(bySeries[series], l)
	}
	queues := slices.Collect(maps.Values(bySeries))
	for _, queue := range queues {
		slices.SortStableFunc(queue, func(a, b foundLayer) int {
			_, x := numbered(a.Name)
			_, y := numbered(b.Name)
			return x - y
		})
	}
	var (
		orders [][]foundLayer
		extend func(order []foundLayer)
		tries  = 100_000 // many layers of one width have too many orders to try
	)
	extend = func(order []foundLayer) {
		if len(order) == len(layers) {
			orders = append(orders, slices.Clone(order))
		}
		for i, queue := range queues {
			follows := len(queue) > 0 && (len(order) == 0 || queue[0].inputs == order[len(order)-1].Width)
			if tries--; tries > 0 && len(orders) < 2 && follows {
				queues[i] = queue[1:]
				extend(append(order, queue[0]))
				queues[i] = queue
			}
		}
	}
	switch extend(nil); {
	case len(orders) > 1 || tries <= 0:
		return nil, fmt.Errorf("%w, among %q: give Known.Layers, from input to output", ErrNoOrder, namesOf(layers))
	case len(orders) == 0:
		return nil, fmt.Errorf("gnn: the layers %q are no plain stack: their widths do not follow one from another",
			namesOf(layers))
	}
	return orders[0], nil
}
