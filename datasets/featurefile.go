package datasets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

func (d *draft) readFeatureFile(text string) error {
	if formatOf(d.FeatureFile) == ".json" || strings.HasPrefix(strings.TrimSpace(text), "{") {
		return d.readFeatureLists(text)
	}
	f, err := d.readFrame(d.FeatureFile, text)
	if err != nil {
		return err
	}
	idColumn := d.IDColumn
	if table.Find(namesOf(f.columns), idColumn) < 0 { // it names a column of the node table alone
		idColumn = ""
	}
	n, err := d.newNodeTable(f, idColumn, true)
	if err != nil {
		return err
	}
	nodes, err := d.eachNodeOnce(n.id.cells())
	if err != nil {
		return err
	}
	f.reorder(nodes)
	return n.readFeatures()
}

// readFeatureLists reads MUSAE's form: {"id": [the features that are 1], ...}.
func (d *draft) readFeatureLists(text string) error {
	if d.choosesFeatures() {
		return errors.New("the features come from JSON or from columns, not both")
	}
	var lists map[string][]*uint32
	if err := json.Unmarshal([]byte(text), &lists); err != nil {
		return fmt.Errorf("it must be JSON that maps each id to a list of feature numbers: %w", err)
	}
	ids := slices.Sorted(maps.Keys(lists))
	nodes, err := d.eachNodeOnce(ids)
	if err != nil {
		return err
	}
	var entries []entry
	width := 0
	for i, id := range ids {
		if slices.Contains(lists[id], nil) {
			return fmt.Errorf("the node %q has null among its feature numbers", id)
		}
		slices.SortFunc(lists[id], func(a, b *uint32) int { return cmp.Compare(*a, *b) })
		for _, feature := range slices.CompactFunc(lists[id], func(a, b *uint32) bool { return *a == *b }) {
			width = max(width, int(*feature)+1)
			entries = append(entries, entry{int32(nodes[i]), int32(*feature), 1})
		}
	}
	d.note("%s lists the numbers of each node's features, which are 1 and the rest 0", filepath.Base(d.FeatureFile))
	return d.setFeatures(entries, width)
}

// eachNodeOnce returns the nodes of ids that must name all the graph's, once each.
func (d *draft) eachNodeOnce(ids []string) (nodes []int, _ error) {
	index, seen := d.indexed(), make([]bool, d.Nodes)
	for _, id := range ids {
		v, found := index.match(id)
		if !found || seen[v] {
			return nil, fmt.Errorf("the graph has no node %q, or it comes twice", id)
		}
		nodes, seen[v] = append(nodes, v), true
	}
	if v := slices.Index(seen, false); v >= 0 {
		return nil, fmt.Errorf("the node %q has no features", d.ID(v))
	}
	return nodes, nil
}
