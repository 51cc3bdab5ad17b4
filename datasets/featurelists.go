package datasets

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// readFeatureLists reads MUSAE's form: {"id": [the features that are 1], ...}.
func (d *draft) readFeatureLists(data []byte) (err error) {
	text, err := table.Decode(data)
	if err != nil {
		return err
	}
	var lists map[string][]*uint32
	if err := json.Unmarshal([]byte(text), &lists); err != nil {
		return fmt.Errorf("it must be JSON that maps each id to a list of feature numbers: %w", err)
	}
	var rows sparseRows
	width := 0
	for v := range d.Nodes {
		list, found := lists[d.ID(v)]
		if !found || slices.Contains(list, nil) {
			return fmt.Errorf("the node %q has no list of feature numbers", d.ID(v))
		}
		delete(lists, d.ID(v))
		features := make([]int, len(list))
		for i, feature := range list {
			features[i] = int(*feature)
		}
		slices.Sort(features)
		for _, feature := range slices.Compact(features) {
			width = max(width, feature+1)
			rows.add(feature, 1)
		}
		rows.endRow()
	}
	if len(lists) > 0 {
		return fmt.Errorf("the graph has no node %s", listed(slices.Sorted(maps.Keys(lists))))
	}
	d.note("%s lists the numbers of each node's features, which are 1 and the rest 0", filepath.Base(d.FeatureFile))
	d.FeatureNames = nil
	d.Features, err = rows.features(width)
	return err
}
