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
		gnnprobe("explain" + onExport + "--targets 5,2 --method gnnexplainer --epochs 5 --out " + out)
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

func TestArraysOfLinksAreSignedBesideAnEdgeMask(t *testing.T) {
	gnnprobe := inExport(t)
	for _, out := range []string{"masks.csv", "masks.npz"} {
		gnnprobe("explain" + onExport + "--targets 5,2 --out " + out)
	}
	arrays := fx.Must(numpy.FromNpzFile("masks.npz"))
	ptr, ends := arrays["link_ptr"].Value().([]int64), arrays["link_index"].Value().([][]int64)
	signed, mask := arrays["link_weight"].Value().([]float32), arrays["weight"].Value().([]float32)

	var rows []string
	for i, node := range arrays["node"].Value().([]int64) {
		for k := ptr[i]; k < ptr[i+1]; k++ {
			rows = append(rows, fmt.Sprintf("%d,%d,%d,%v", node, ends[0][k], ends[1][k], signed[k]))
		}
	}
	if want := lines("masks.csv")[1:]; !slices.Equal(want, rows) || slices.Min(signed) >= 0 {
		t.Errorf("the arrays hold %v, and the table %v", rows, want)
	}
	if slices.Min(mask) <= 0 || slices.Max(mask) != 1 || arrays["edge"].Size() != len(mask) {
		t.Errorf("the edge mask is %v", mask)
	}
}

func TestArraysMayBeEmpty(t *testing.T) {
	gnnprobe := inScratch(t)
	gnnprobe("train --data demo --epochs 50 --out w.safetensors")
	const search = "explain" + onModel + "--method subgraph --targets "
	searches := gnnprobe(search + "0-19")["searches"].([]any)
	bare := slices.IndexFunc(searches, func(s any) bool { return s.(map[string]any)["links"] == 0.0 })
	gnnprobe(fmt.Sprint(search, bare, " --out masks.npz"))
	if arrays := fx.Must(numpy.FromNpzFile("masks.npz")); !slices.Equal(arrays["link_index"].Shape().Dimensions, []int{2, 0}) {
		t.Errorf("got %v", arrays)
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
