package pyg

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// ErrNoOrder is for a state dict whose layers fit together in several ways.
var ErrNoOrder = errors.New("the layers' names and shapes do not tell their order")

func namesOf(layers []Conv) (names []string) {
	for _, l := range layers {
		names = append(names, l.Name)
	}
	return names
}

func inGivenOrder(layers []Conv, order []string) ([]Conv, error) {
	if !slices.Equal(namesOf(layers), slices.Sorted(slices.Values(order))) {
		return nil, fmt.Errorf("the file has the layers %q, not %q", namesOf(layers), order)
	}
	slices.SortFunc(layers, func(a, b Conv) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) })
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
func inOnlyOrder(layers []Conv) ([]Conv, error) {
	bySeries := map[string][]Conv{}
	for _, l := range layers {
		series, _ := numbered(l.Name)
		bySeries[series] = append(bySeries[series], l)
	}
	queues := slices.Collect(maps.Values(bySeries))
	for _, queue := range queues {
		slices.SortStableFunc(queue, func(a, b Conv) int {
			_, x := numbered(a.Name)
			_, y := numbered(b.Name)
			return x - y
		})
	}
	var (
		orders [][]Conv
		extend func(order []Conv)
		tries  = 100_000 // many layers of one width have too many orders to try
	)
	extend = func(order []Conv) {
		if len(order) == len(layers) {
			orders = append(orders, slices.Clone(order))
		}
		for i, queue := range queues {
			follows := len(queue) > 0 && (len(order) == 0 || queue[0].Inputs == order[len(order)-1].Width)
			if tries--; tries > 0 && len(orders) < 2 && follows {
				queues[i] = queue[1:]
				extend(append(order, queue[0]))
				queues[i] = queue
			}
		}
	}
	switch extend(nil); {
	case len(orders) > 1 || tries <= 0:
		return nil, fmt.Errorf("%w, among %q", ErrNoOrder, namesOf(layers))
	case len(orders) == 0:
		return nil, fmt.Errorf("the layers %q are no plain stack: their widths do not follow one from another; %s",
			namesOf(layers), UseExport)
	}
	return orders[0], nil
}
