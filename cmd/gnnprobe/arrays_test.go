package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/tensors/numpy"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

// inExport starts a test beside a copy of an export whose graph has repeats, self-loops and attributes.
func inExport(t *testing.T) (gnnprobe func(line string) map[string]any) {
	export := os.DirFS(fx.Path("testdata/pyg/exports/gat_attributes"))
	gnnprobe = inScratch(t)
	fx.Must(0, os.CopyFS(".", export))
	return gnnprobe
}

const onExport = " --data graph.npz --weights model.safetensors "

func TestMaskArraysSayWhatTheTableDoes(t *testing.T) {
	gnnprobe := inExport(t)
	for _, out := range []string{"masks.csv", "masks.npz"} {
		gnnprobe("explain" + onExport + "--targets 5,2 --epochs 5 --out " + out)
	}
	listed := fx.Must(numpy.FromNpzFile("graph.npz"))["edge_index"].Value().([][]int64)
	arrays := fx.Must(numpy.FromNpzFile("masks.npz"))
	ptr, edges := arrays["ptr"].Value().([]int64), arrays["edge"].Value().([]int64)
	weights := arrays["weight"].Value().([]float32)

	var rows []string
	for i, node := range arrays["node"].Value().([]int64) {
		for k := ptr[i]; k < ptr[i+1]; k++ {
			rows = append(rows, fmt.Sprintf("%d,%d,%d,%v", node, listed[0][edges[k]], listed[1][edges[k]], weights[k]))
		}
	}
	if want := lines("masks.csv")[1:]; len(rows) == 0 || !slices.EqualFunc(want, rows, strings.HasPrefix) {
		t.Errorf("the arrays hold %v, and the table %v", rows, want)
	}
}

func TestEditedArraysHoldTheAttackedGraph(t *testing.T) {
	gnnprobe := inExport(t)
	attacked := gnnprobe("attack" + onExport + "--flips 5 --effort 0.1 --out edited.npz")
	predicted := gnnprobe("predict" + onExport + "--flips edited.npz")
	if attacked["mcr"] == attacked["clean_mcr"] || predicted["mcr"] != attacked["mcr"] {
		t.Errorf("attacked %v, and then predicted %v", attacked, predicted)
	}
}

func TestArraysAreRefusedForRenumberedNodes(t *testing.T) {
	inExport(t)
	for _, command := range []string{"explain", "attack"} {
		err := run(t.Context(), strings.Fields(command+onExport+"--largest-component --out out.npz"), io.Discard, io.Discard)
		fx.Fails(t, err, "end in .csv")
	}
}
