package main

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// amongFormat1Files starts a test in a copy of the stored files.
func amongFormat1Files(t *testing.T) (gnnprobe func(line string) map[string]any) {
	gnnprobe = inScratch(t)
	fx.Must(0, os.CopyFS(".", os.DirFS(fx.Path("testdata/format1"))))
	return gnnprobe
}

// matchStoredTable compares a table with a stored one. Its numbers may differ by rounding.
func matchStoredTable(t *testing.T, written []byte, stored string) {
	t.Helper()
	got := fx.Must(csv.NewReader(bytes.NewReader(written)).ReadAll())
	want := fx.Must(csv.NewReader(bytes.NewReader(fx.Must(os.ReadFile(stored)))).ReadAll())
	if len(got) != len(want) {
		t.Fatalf("%s has %d rows, but %d were written", stored, len(want), len(got))
	}
	sameCell := func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) <= 1e-4*max(1, math.Abs(y))
	}
	for i := range want {
		if !slices.EqualFunc(got[i], want[i], sameCell) {
			t.Fatalf("%s has the row %q, but %q was written", stored, want[i], got[i])
		}
	}
}

func TestFilesOfFormat1GiveTheSameResults(t *testing.T) {
	gnnprobe := amongFormat1Files(t)
	const graph = " --data links.csv --node-table nodes.csv --weights "
	const network = " --topology topology.csv --traffic traffic.csv --weights "
	commands := map[string]string{
		"masks.csv":   "explain" + graph + "gcn-raw.safetensors --method saliency --top-k 2",
		"flipped.csv": "predict" + graph + "gcn-raw.safetensors --flips flips.csv",
		"convs.csv":   "predict" + graph + "convs.safetensors",
		"delays.csv":  "routenet eval" + network + "routenet.safetensors",
		"pairs.csv":   "netxplain explain" + network + "netxplain.safetensors --routenet routenet.safetensors",
	}
	commands["featureless.csv"] = "predict --data links.csv --node-table words.csv --weights featureless.safetensors"
	for _, model := range fx.PaperModels {
		for _, stem := range []string{model + "-raw", model + "-normalized"} {
			commands[stem+".csv"] = "predict" + graph + stem + ".safetensors"
		}
	}
	for stored, command := range commands {
		gnnprobe(command + " --out written.csv")
		matchStoredTable(t, fx.Must(os.ReadFile("written.csv")), stored)
	}
}

func TestAnArchitectureOfOnesOwnOpensFromFormat1(t *testing.T) {
	amongFormat1Files(t)
	sums := gnn.Stack{Hidden: 4, Layer: func(p gnn.Params, g gnn.Layout, x gnn.Nodes, width int) gnn.Nodes {
		return p.Linear("lin", gnn.Glorot, g.WithSelfLoops().Sum(x), width)
	}}
	data := lab.New(lab.Config{}).File(datasets.File{Path: "links.csv", NodeTable: "nodes.csv"})
	var written bytes.Buffer
	fx.Must(0, lab.Weights(data, "own.safetensors", gnn.Known{Architecture: sums}).Predictions().WriteCSV(&written))
	matchStoredTable(t, written.Bytes(), "own.csv")
}
