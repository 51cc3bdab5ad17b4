package show

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe"
	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/conformance"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// Data shows the counts of some graphs, and how those of your own were read.
func Data(sets ...lab.Data) Shown {
	t := tidy.New("data", "nodes", "edges", "intra-class edges", "inter-class edges",
		"classes", "features", "train", "validation", "test")
	for _, d := range sets {
		s := d.Get().Summary()
		t.Add(d.Name(), s.Nodes, s.Edges, s.IntraClassEdges, s.InterClassEdges,
			s.Classes, s.Features, s.Train, s.Val, s.Test)
	}
	caption := "The data, as counts. A link is two edges, one each way, and the last three columns are nodes."
	if slices.ContainsFunc(sets, func(d lab.Data) bool { return !d.Get().Reading().Cleans() }) {
		caption = "The data, as counts. An edge leads one way, and the last three columns are nodes."
	}
	shown := Table(t.Caption(caption))
	for _, d := range sets {
		if g := d.Get(); g.Notes() != nil {
			notes := tidy.New("how " + g.Name() + " was read")
			for _, note := range slices.Concat(g.Notes(), []string{g.Cleaning().String()}, datasets.Advice(g)) {
				notes.Add(note)
			}
			Table(notes.Caption("Each choice that was made in reading " + g.Name() + ", and what was left out."))
		}
	}
	return shown
}

// Training shows a model's training and validation losses, and then the options
// of gnn.Training as they were used.
func Training(m lab.Model) Shown {
	history, t := m.History(), tidy.New("epoch", "cross-entropy", "nodes")
	for i, loss := range history.TrainLoss {
		t.Add(i+1, loss, "training, under dropout")
	}
	for i, loss := range history.ValLoss {
		t.Add(i+1, loss, "validation")
	}
	title := fmt.Sprintf("%s on %s: epoch %d is kept", m.Name(), m.Data().Name(), history.BestEpoch+1)
	shown := Figure(figure.Lines{Data: t, X: "epoch", Y: "cross-entropy", By: "nodes", Title: title})
	c := history.Choices
	Text("Trained with Epochs: %d, Scaling: %s, FeatureUnits: %t, InputDropout: %t and ClassWeights: %t. "+
		"To set these options yourself, use With(gnn.Training{…}).",
		c.Epochs, c.Scaling, c.FeatureUnits, c.InputDropout, c.ClassWeights)
	return shown
}

// Conformance shows whether an architecture keeps each promise that training,
// explaining and attacking rely on. It fails the cell if one is broken.
func Conformance(a gnn.Architecture) Shown {
	report, t := conformance.Check(context.Background(), a, lab.Job(0)), tidy.New(gnn.Name(a), "result")
	for _, r := range report {
		if r.Err == nil {
			t.Add(r.Promise, "passed")
		} else {
			t.Add(r.Promise, "failed")
		}
	}
	shown := Table(t.Caption("The promises that training, explaining and attacking rely on, each tried on a small graph."))
	cell.Must(report.Err())
	return shown
}

// Store shows what the store holds.
func Store() Shown {
	return Table(store.Table(lab.Stored()).Caption("The stored results, with the time that each took and its size."))
}

// Provenance shows the versions in use, and the backend, seeds and data of
// every step that has been asked for since the kernel started.
func Provenance() Shown {
	t := tidy.New("provenance", "value")
	t.Add("gnnprobe", "source "+lab.Must(gnnprobe.SourceID()))
	t.Add("Go", fmt.Sprintf("%s, %s/%s, %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0)))
	t.Add("modules", strings.Join(lab.Versions(
		"github.com/gomlx/gomlx", "github.com/gomlx/compute", "github.com/gomlx/go-xla",
		"github.com/janpfeifer/gonb", "gonum.org/v1/plot"), ", "))
	var (
		backends, data []string
		seeds          []uint64
	)
	for _, u := range lab.Must(lab.Default().Used()) {
		if backends, data = append(backends, u.Backend), append(data, u.Data+", SHA-256 "+u.Checksum); u.Seeded {
			seeds = append(seeds, u.Seed)
		}
	}
	t.Add("backend", strings.Join(distinct(backends), ", "))
	t.Add("seeds", strings.Trim(fmt.Sprint(distinct(seeds)), "[]"))
	for _, d := range distinct(data) {
		t.Add("data", d)
	}
	return Table(t.Caption("The software, seeds and data behind every result since the kernel started."))
}

func distinct[T cmp.Ordered](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }
