// Package pyg reads PyTorch Geometric's models. It turns the recording of a
// forward pass, as python/ writes it, into a Network: a short list of steps that
// each give a row for every node or every edge. table.go lists all that a
// recording may hold. It also recognises the few layers that a bare state dict
// can show. Nothing in a file is run as code.
package pyg

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
)

// The limits keep a small file from asking for much time or memory.
const (
	latestVersion = 1
	maxSteps      = 10_000
	maxRounds     = 1_000   // of message passing
	maxFeatures   = 1 << 26 // a model of node embeddings has one for each node
	maxNumbers    = 1 << 22 // in one row of every computed step together
	maxRank       = 6
)

// Sealed is a recording as a file's metadata holds it.
type Sealed struct {
	Recording json.RawMessage `json:"recording,omitempty"`
	// Checksum is the CRC-32 of Recording without white space. It shows
	// accidents and edits, and is no signature.
	Checksum uint32 `json:"checksum,omitempty"`
}

// recording is what python/gnnprobe/_recording.py describes.
type recording struct {
	Version  int    `json:"version"`
	Name     string `json:"name"`
	Directed bool   `json:"directed"`
	// Columns names the attributes of PyG's Data that lie side by side in each array of the graph.
	Columns struct {
		Features   []string `json:"x"`
		Weight     []string `json:"edge_weight"`
		Attributes []string `json:"edge_attr"`
	} `json:"columns"`
	// KnownNodes is the number of nodes if the model has no features, and knows each by an embedding.
	KnownNodes int               `json:"known_nodes"`
	Steps      []recordedStep    `json:"steps"` // the last is the output
	Probes     []Probe           `json:"probes"`
	Checksums  map[string]uint32 `json:"checksums"` // of the weights, by name
}

// recordedStep is one tensor, and the call that made it. In the arguments,
// {"step": 3} is an earlier tensor, and "nodes" or "varies" a size that depends on the graph.
type recordedStep struct {
	Op      string          `json:"op"`
	At      string          `json:"at"`    // the user's file and line
	Shape   []any           `json:"shape"` // with sizes as in the arguments
	Type    string          `json:"type"`  // "int" or "bool", if it does not hold floats
	Name    string          `json:"name"`  // of an input, a weight or a layer
	Learned bool            `json:"learned"`
	Part    int             `json:"part"` // which of the call's results it is
	Args    []any           `json:"args"`
	Kwargs  map[string]any  `json:"kwargs"`
	Options json.RawMessage `json:"options"` // a layer's
}

// open checks the seal, and parses the recording.
func (s Sealed) open() (*recording, error) {
	var compact bytes.Buffer
	if json.Compact(&compact, s.Recording) != nil || crc32.ChecksumIEEE(compact.Bytes()) != s.Checksum {
		return nil, errors.New("the file's recording was changed after it was exported: export the model again")
	}
	var r recording
	err := json.Unmarshal(s.Recording, &r)
	switch {
	case r.Version > latestVersion:
		return nil, fmt.Errorf("the recording has version %d, and needs a newer gnnprobe", r.Version)
	case err != nil:
		return nil, fmt.Errorf("the recording is damaged: %w", err)
	case len(r.Steps) == 0 || len(r.Steps) > maxSteps:
		return nil, fmt.Errorf("the recording has %d steps, but must have 1 to %d", len(r.Steps), maxSteps)
	}
	return &r, nil
}

// checkWeights refuses any but the weights that were exported.
func (r *recording) checkWeights(weights map[string]tensorfile.Tensor) error {
	names := slices.Concat(slices.Collect(maps.Keys(r.Checksums)), slices.Collect(maps.Keys(weights)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		w, present := weights[name]
		sum, exported := r.Checksums[name]
		what := "changed"
		switch {
		case !present:
			what = "removed"
		case !exported:
			what = "added"
		case checksum(0, w.Data) == sum:
			continue
		}
		return fmt.Errorf("the weight %q was %s after the model was exported: export it again", name, what)
	}
	return nil
}

// checksum continues a CRC-32 over numbers, as NumPy lays them out.
func checksum[T float32 | int64](sum uint32, numbers []T) uint32 {
	data, _ := binary.Append(nil, binary.LittleEndian, numbers) // the numbers have a fixed size
	return crc32.Update(sum, crc32.IEEETable, data)
}
