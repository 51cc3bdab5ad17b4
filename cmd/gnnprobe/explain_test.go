package main

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func TestTheMethodsWriteMasks(t *testing.T) {
	const onFive = "explain --data demo --weights w.safetensors --out masks.csv --targets 300-304 "
	gnnprobe := inScratch(t)
	gnnprobe("train --data demo --model gat --epochs 5 --out w.safetensors")
	var seen []string
	for flags, method := range map[string]string{
		"--method saliency": "Saliency", "--method saliency --score logit": "Saliency", "--method occlusion": "Occlusion",
		"--method integrated-gradients": "Integrated gradients", "--method integrated-gradients --steps 1": "Integrated gradients",
		"": "Deletion", "--score probability": "Deletion", "--reach 1 --class 2": "Deletion",
		"--method shapley --samples 64": "Shapley", "--method pagerank": "PageRank",
		"--method attention": "Attention", "--method random": "Random", "--method random --seed 1": "Random",
	} {
		r, rows := gnnprobe(onFive+flags+" --top-k 3"), lines("masks.csv")
		if r["method"] != method || r["nodes"] != 5.0 || r["weights"] != float64(len(rows)-1) || len(rows) > 16 || slices.Contains(seen, strings.Join(rows, " ")) {
			t.Errorf("%s: got %v and %v, or the masks of other flags", flags, r, rows)
		}
		seen = append(seen, strings.Join(rows, " "))
	}
	for flags, cause := range map[string]string{
		"--method saliency --epochs 3":     "--epochs is for gnnexplainer, pgexplainer, learned only",
		"--method occlusion --steps 3":     "--steps is for integrated-gradients only",
		"--method random --score logit":    "--score is for",
		"--method saliency --score other":  `unknown score "other"`,
		"--epochs 3":                       "add --method gnnexplainer",
		"--init-std 0":                     "add --method gnnexplainer",
		"--method attention --class 1":     "--class is for",
		"--class house":                    `no class "house"`,
		"--samples 100":                    "--samples is for shapley only, not deletion",
		"--method subgraph --insertions":   "--insertions is for counterfactual only",
		"--method subgraph --top-k 2":      "--top-k is for",
		"--method subgraph --keep 2":       "from 0 to 1",
		"--method counterfactual --keep 0": "--keep is for subgraph only",
		"--method shapley --reach 1":       "--reach is for deletion only",
		"--most-links 2":                   "--most-links is for counterfactual, subgraph only",
		"--effort 2":                       "--effort is for",
		"--method lime":                    "occlusion",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields(onFive+flags), io.Discard, io.Discard), cause)
	}
}

func TestEverySearchIsReportedWithOrWithoutRows(t *testing.T) {
	gnnprobe := inScratch(t)
	gnnprobe("train --data demo --epochs 50 --out w.safetensors")
	for _, flags := range []string{"counterfactual --most-links 2", "counterfactual --insertions --effort 0.1", "subgraph"} {
		r, rows := gnnprobe("explain"+onModel+"--targets 1500-1529 --out masks.csv --method "+flags), map[any]float64{}
		for _, row := range lines("masks.csv")[1:] {
			rows[strings.Split(row, ",")[0]]++
		}
		counts := map[any]float64{}
		for _, entry := range r["searches"].([]any) {
			s := entry.(map[string]any)
			if s["links"] != rows[s["id"]] || (s["finding"] == "found") != (rows[s["id"]] > 0) {
				t.Errorf("%s: %v has %v rows", flags, s, rows[s["id"]])
			}
			counts[s["finding"]]++
			counts[s["proved"]]++
		}
		if counts["found"] == 0 || counts[true]+counts[false] != 30 || r["proved"] != counts[true] || r["found"] != counts["found"] ||
			r["features_decide"] != counts["its features decide"] || r["none_found"] != counts["none found"] {
			t.Errorf("%s: the summary is %v, and the nodes have %v", flags, r, counts)
		}
	}
}

func TestShapleyRowsAddUpToWhatIsPrinted(t *testing.T) {
	gnnprobe := inScratch(t)
	gnnprobe("train --data demo --epochs 20 --out w.safetensors")
	shares := gnnprobe("explain" + onModel + "--targets 7 --method shapley --out masks.csv")["shares"].([]any)[0].(map[string]any)
	sum := 0.0
	for _, row := range lines("masks.csv")[1:] {
		sum += fx.Must(strconv.ParseFloat(strings.Split(row, ",")[3], 64))
	}
	fx.Near(t, "the sum", []float64{sum}, []float64{shares["whole"].(float64) - shares["bare"].(float64)}, 1e-4)
}
