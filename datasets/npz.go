package datasets

import (
	"cmp"
	"path/filepath"
)

// npzGraph is an .npz file while it is read. Its methods leave any error in the archive.
type npzGraph struct {
	*draft
	*archive
}

func (d *draft) readNPZ(data []byte) error {
	z := npzGraph{d, openArchive(data)}
	parts := []func(){z.readFeatures, z.readLabels, z.readIDs, z.readLinks, z.readSplit}
	if z.has("output_of") {
		parts = []func(){z.readFeatures, z.readIDs, z.readLinks, z.readExport}
	}
	for _, read := range parts {
		if read(); z.err != nil {
			return z.err
		}
	}
	z.offerArrays()
	z.noteArrays(d.Path)
	return nil
}

func (z npzGraph) noteArrays(path string) {
	z.noteNames(filepath.Base(path)+" gives the arrays", z.used)
	z.noteNames("these arrays hold pickled objects or records, and are skipped:", z.skipped)
}

// mostNodes limits the nodes of a file that only states their number.
func mostNodes(entries int) int { return min(max(1<<20, 16*entries), maxNodes) }

// hasNodes checks that an array agrees with the others on the number of nodes.
func (z npzGraph) hasNodes(array string, nodes int) bool {
	if nodes > maxNodes {
		z.fail("the array %q is for %d nodes, over the limit of %d", array, nodes, maxNodes)
	}
	if z.Nodes = cmp.Or(z.Nodes, nodes); nodes != z.Nodes || nodes == 0 {
		z.fail("the array %q is for %d nodes, but the graph has %d", array, nodes, z.Nodes)
	}
	return z.err == nil
}

func (z npzGraph) readFeatures() {
	if z.FeatureFile != "" {
		return
	}
	m := z.takeSparse("attr_", "attr_matrix.")
	if m == nil {
		m = z.dense(z.takeNumbers("x", "features", "node_features", "node_feat", "feat", "attr_matrix"))
	}
	if m == nil || !z.hasNodes(m.name, m.rows) {
		return
	}
	z.err = z.setFeatures(m.entries, m.columns)
	if names := z.take("attr_names", "feature_names"); names != nil {
		z.FeatureNames = names.texts()
	}
}

// takeNamed is take for the array that the user named, or else a usual one.
func (z npzGraph) takeNamed(name string, usual ...string) *ndarray {
	x := z.take(chosen(name, usual)...)
	if x == nil && name != "" {
		z.fail("there is no array %q of numbers or text among %s", name, listed(z.names))
	}
	return x
}

func (z npzGraph) readIDs() {
	if x := z.takeNamed(z.IDColumn); x != nil && z.hasNodes(x.name, x.length) {
		z.IDs = x.texts()
	}
}

func (z npzGraph) readSplit() {
	parts, _ := z.takeSplit(z.Nodes)
	z.err = cmp.Or(z.err, z.setSplit(parts))
}
