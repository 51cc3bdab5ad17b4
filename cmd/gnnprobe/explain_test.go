package main

import (
	"io"
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func TestTheBaselinesWriteMasks(t *testing.T) {
	const onHouses = "explain --data ba-shapes --weights w.safetensors --out masks.csv --targets 300-304 "
	gnnprobe := inScratch(t)
	gnnprobe("train --data ba-shapes --model gat --epochs 5 --out w.safetensors")
	var seen []string
	for flags, method := range map[string]string{
		"--method saliency": "Saliency", "--method saliency --score logit": "Saliency", "--method occlusion": "Occlusion",
		"--method integrated-gradients": "Integrated gradients", "--method integrated-gradients --steps 1": "Integrated gradients",
		"--method attention": "Attention", "--method random": "Random", "--method random --seed 1": "Random",
	} {
		r, rows := gnnprobe(onHouses+flags+" --top-k 3"), lines("masks.csv")
		if r["method"] != method || r["nodes"] != 5.0 || r["weights"] != float64(len(rows)-1) || len(rows) > 16 || slices.Contains(seen, strings.Join(rows, " ")) {
			t.Errorf("%s: got %v and %v, or the masks of other flags", flags, r, rows)
		}
		seen = append(seen, strings.Join(rows, " "))
	}
	for flags, cause := range map[string]string{
		"--method saliency --epochs 3":    "--epochs is for gnnexplainer, pgexplainer, learned only",
		"--method occlusion --steps 3":    "--steps is for integrated-gradients only",
		"--method random --score logit":   "--score is for",
		"--method saliency --score other": `unknown score "other"`,
		"--method lime":                   "occlusion",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields(onHouses+flags), io.Discard, io.Discard), cause)
	}
}
