package datasets

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// Limits on what a few bytes of a file can ask room for.
const (
	maxNodes      = 50_000_000
	maxClasses    = 10_000
	maxFeatures   = 1 << 24
	maxAttributes = 1 << 12
)

// draft is a graph while its files are read.
type draft struct {
	File
	graphs.Data
	snapshot  *Snapshot // nil for a graph that is in no file
	index     idIndex
	nodeTable *nodeTable // nil unless there is a NodeTable
	labelled  int        // how many nodes have a class
}

func (d *draft) link(u, v int) { d.Links = append(d.Links, graphs.Link{U: u, V: v}) }

// weigh gives the last link its weight.
func (d *draft) weigh(weight float64) { d.Weights = append(d.Weights, narrowed(weight)) }

// finish supplies what the files left out.
func (d *draft) finish() (*graphs.Graph, error) {
	if d.Features == nil {
		d.FeatureNames = d.IDs
		d.note("there are no features: each node gets one of its own")
	}
	if len(d.Classes) == 0 {
		d.note("there are no labels")
	} else if len(d.Split.Train)+len(d.Split.Val)+len(d.Split.Test) == 0 {
		d.Split = d.StratifiedSplit(d.SplitSeed)
		d.note("there is no split: each class is split 60/20/20 at random, with split seed %d", d.SplitSeed)
	}
	g, err := graphs.New(d.Data)
	if err != nil {
		return nil, fmt.Errorf("datasets: %s: %w", d.Name, err)
	}
	return g, nil
}

// doubt returns the error for what reads as a graph, but was probably not meant
// so. It returns nil if the files are to be taken verbatim.
func (f *File) doubt(format string, args ...any) error {
	if f.Verbatim {
		return nil
	}
	return fmt.Errorf(format+", or give File.Verbatim to take it as written", args...)
}

func (d *draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// noteNames lists some names after a text, unless there are none.
func (d *draft) noteNames(text string, names []string) {
	if len(names) > 0 {
		d.note("%s %s", text, listed(names))
	}
}

func (d *draft) noteLayout(path string, t *table.Table) {
	layout := "no header"
	if t.Header != nil {
		layout = fmt.Sprintf("a header on line %d", t.Line)
	}
	if t.Title > 0 {
		layout += fmt.Sprintf("; rows skipped above the table: %d", t.Title)
	}
	if t.Comments > 0 {
		layout += fmt.Sprintf("; comments skipped: %d", t.Comments)
	}
	d.note("%s has %s", filepath.Base(path), layout)
}

// listed quotes the first few names.
func listed(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}
