package tensorfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nlpodyssey/gopickle/types"
)

const saveAlone = "save model.state_dict() alone"

// entry is something in a checkpoint, with the key that it lies under.
type entry struct {
	key   string
	value any
}

// stateDict returns the tensors of the one state dict in a checkpoint, which
// may be the whole of it.
func stateDict(checkpoint any) (map[string]tensor, error) {
	if p, isPython := checkpoint.(*python); isPython {
		return nil, fmt.Errorf("it names %s, and no code is run to read a file: %s", p.name, saveAlone)
	}
	found := dictsOfTensors(checkpoint)
	if len(found) > 1 {
		// Scores, masks and an optimiser's moments are dictionaries of tensors too.
		found = slices.DeleteFunc(found, func(e entry) bool { return !hasWeightMatrix(tensorsOf(e.value)) })
	}
	if len(found) == 0 {
		return nil, errors.New("it must be a state dict or hold one: " + saveAlone)
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("it holds %d state dicts, such as %q and %q: %s",
			len(found), found[0].key, found[1].key, saveAlone)
	}
	return tensorsOf(found[0].value), nil
}

// dictsOfTensors searches dictionaries, lists and tuples to any depth.
func dictsOfTensors(checkpoint any) (found []entry) {
	seen := map[any]bool{} // a pickle may share an object, or hold it within itself
	for queue := []entry{{value: checkpoint}}; len(queue) > 0; queue = queue[1:] {
		switch next := queue[0]; next.value.(type) {
		case *types.Dict, *types.OrderedDict, *types.List, *types.Tuple:
			if seen[next.value] {
				continue
			}
			seen[next.value] = true
			if len(tensorsOf(next.value)) > 0 {
				found = append(found, next)
			}
			queue = append(queue, entries(next.value)...)
		}
	}
	return found
}

func entries(container any) (list []entry) {
	numbered := func(values []any) {
		for i, value := range values {
			list = append(list, entry{strconv.Itoa(i), value})
		}
	}
	switch c := container.(type) {
	case *types.List:
		numbered(*c)
	case *types.Tuple:
		numbered(*c)
	default:
		dict := items(container)
		for _, key := range slices.Sorted(maps.Keys(dict)) {
			list = append(list, entry{key, dict[key]})
		}
	}
	return list
}

// items returns what a dictionary holds under text keys.
func items(object any) map[string]any {
	found := map[string]any{}
	add := func(key, value any) {
		if name, isText := key.(string); isText {
			found[name] = value
		}
	}
	switch dict := object.(type) {
	case *types.OrderedDict:
		for key, entry := range dict.Map {
			add(key, entry.Value)
		}
	case *types.Dict:
		for _, entry := range *dict {
			add(entry.Key, entry.Value)
		}
	}
	return found
}

// tensorsOf returns nil unless object is a dictionary of tensors alone.
func tensorsOf(object any) map[string]tensor {
	tensors := map[string]tensor{}
	for name, value := range items(object) {
		if p, isPython := value.(*python); isPython && p.name == "torch.nn.parameter.UninitializedParameter" {
			continue // a lazy weight that the model never used
		}
		if tensors[name] = asTensor(value); tensors[name] == nil {
			return nil
		}
	}
	return tensors
}

func hasWeightMatrix(tensors map[string]tensor) bool {
	for name, t := range tensors {
		if strings.HasSuffix(name, "weight") && len(t.dims()) > 1 {
			return true
		}
	}
	return false
}
