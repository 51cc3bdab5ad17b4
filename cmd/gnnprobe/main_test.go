package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/tensors/numpy"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
)

// inScratch starts a test in an empty folder, with an empty store.
func inScratch(t *testing.T) (gnnprobe func(line string) map[string]any) {
	t.Chdir(t.TempDir())
	t.Setenv(store.Env, "cache")
	return func(line string) (result map[string]any) {
		t.Helper()
		var out bytes.Buffer
		if err := run(t.Context(), strings.Fields(line+" --json"), &out, io.Discard); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		fx.Must(0, json.Unmarshal(out.Bytes(), &result))
		return result
	}
}

func lines(path string) []string { return strings.Fields(string(fx.Must(os.ReadFile(path)))) }

const onModel = " --data demo --weights w.safetensors "

func TestFromTrainingToAnAttack(t *testing.T) {
	gnnprobe := inScratch(t)
	if info := gnnprobe("info --data demo"); info["edges"] != 7800.0 || info["intra_class_edges"].(float64)+info["inter_class_edges"].(float64) != 7800 {
		t.Errorf("info: %v", info)
	}
	trained := gnnprobe("train --data demo --model gat --heads 2 --hidden 4 --epochs 50 --out w.safetensors")
	predicted := gnnprobe("predict" + onModel + "--out out/logits.npy")
	if shape := fx.Must(numpy.FromNpyFile("out/logits.npy")).Shape().Dimensions; predicted["mcr"] != trained["mcr"] || !slices.Equal(shape, []int{2000, 6}) {
		t.Errorf("trained %v, predicted %v of shape %v", trained, predicted, shape)
	}

	explained := gnnprobe("explain" + onModel + "--targets 3,7,100-102,7 --method gnnexplainer --top-k 2 --init-std 0 --out masks.csv")
	if rows := lines("masks.csv"); explained["nodes"] != 5.0 || len(rows) != 11 || rows[0] != "node,source,target,weight" || !strings.HasPrefix(rows[10], "102,") {
		t.Errorf("explained %v into %v", explained, rows)
	}

	for flags, want := range map[string][2]float64{
		"--method rewire --budget 0.15":                                                        {390, 195},
		"--method dice --budget 0.1 --gamma 0":                                                 {0, 390},
		"--method dice --gamma inf --labels predicted":                                         {195, 0},
		"--method grbcd --flips 3 --block 1000 --only insert --controlled 1-50 --per-degree 1": {3, 0},
		"--flips 5 --effort 0.01 --steering masks --only delete":                               {0, 5},
		"--method dice --insertions 4":                                                         {4, 0},
	} {
		r := gnnprobe("attack" + onModel + flags + " --out flips.csv")
		rescored := gnnprobe("predict" + onModel + "--flips flips.csv --no-cache")
		if r["insertions"] != want[0] || r["deletions"] != want[1] || len(lines("flips.csv")) != 1+int(want[0]+want[1]) ||
			r["clean_mcr"] != trained["mcr"] || r["mcr"] != rescored["mcr"] || r["backend"] != trained["backend"] {
			t.Errorf("%s: got %v, rescored %v", flags, r, rescored)
		}
	}

	audited := gnnprobe("audit" + onModel + "--targets 0-3 --attacks search --budgets 0.01 --out audit.html")
	if audited["mcr"] != 100.0 || audited["method"] != "search" || !slices.Contains(lines("audit.html"), "<h2>Damage") {
		t.Errorf("audit: %v", audited)
	}

	stored := len(gnnprobe("store list")["entries"].([]any))
	if gnnprobe("store clear"); stored == 0 || len(gnnprobe("store list")["entries"].([]any)) != 0 {
		t.Errorf("the store had %d entries, and was not emptied", stored)
	}
}

func TestMistakesNameTheirCauseAndWriteNothing(t *testing.T) {
	inScratch(t)("train --data demo --epochs 1 --out w.safetensors")
	for line, cause := range map[string]string{
		"train --data corra":                                                       `no data set "corra"`,
		"train --data demo --epochs 0":                                             "above 0",
		"train --data demo --heads 2":                                              "only gat",
		"train --data demo --backend xla:none":                                     "not available",
		"predict --data demo --weights none":                                       "none",
		"predict" + onModel + "--features raw":                                     "trained on normalized",
		"predict" + onModel + "--flips w.safetensors":                              "not UTF-8 text",
		"explain" + onModel + "--targets 5,1990-9999999999":                        `no node "2000"`,
		"explain" + onModel + "--targets 9-3":                                      "backwards",
		"explain" + onModel + "--targets=":                                         `no node ""`,
		"explain" + onModel + "--top-k 0":                                          "above 0",
		"attack" + onModel + "--budget 5":                                          "share of the links",
		"attack" + onModel + "--method pgd --gamma 2":                              "not pgd",
		"attack" + onModel + "--method prbcd --effort 2":                           "not prbcd",
		"attack" + onModel + "--controlled x":                                      "--controlled: ",
		"audit" + onModel + "--budgets 5":                                          "share of the links",
		"audit" + onModel + "--budgets 0.0001":                                     "allows no flip",
		"audit" + onModel + "--attacks nettack":                                    "nettack",
		"attack" + onModel + "--method dice --budget 3":                            "at most",
		"predict --data demo --weights " + fx.Path("testdata/pyg/gcn.safetensors"): "--features raw or",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields(line+" --out result"), io.Discard, io.Discard), cause)
	}
	if _, err := os.Stat("result"); err == nil {
		t.Error("a failed command wrote its output")
	}
}

func FuzzParseNodes(f *testing.F) {
	g, _ := fx.Small()
	f.Add("3,7, 10 - 20,7")
	f.Fuzz(func(t *testing.T, text string) {
		if nodes, err := parseNodes("--targets", &text, g); err == nil && (len(nodes) == 0 || g.CheckNodes(nodes) != nil) {
			t.Errorf("%q gave %v", text, nodes)
		}
	})
}

func TestANetworkOfOnesOwn(t *testing.T) {
	gnnprobe := inScratch(t)
	for name, text := range map[string]string{
		"net.csv":     "source,target,capacity\nA,B,10\nB,C,10\nA,C,40\n",
		"traffic.csv": "source,target,rate\nA,C,3\nB,C,2\n",
		"routes.csv":  "source,target,route\nA,C,A B C\n",
	} {
		fx.Must(0, os.WriteFile(name, []byte(text), 0o600))
	}
	const own = " --topology net.csv --traffic traffic.csv "
	direct, detoured := gnnprobe("routenet simulate"+own), gnnprobe("routenet simulate"+own+"--routing routes.csv")
	if direct["mean_delay"].(float64) >= detoured["mean_delay"].(float64) {
		t.Errorf("the direct route gives %v, and the detour %v", direct, detoured)
	}
	gnnprobe("routenet train --simulate net.csv:2:4-6 --steps 3 --out r.safetensors")
	gnnprobe("netxplain train --simulate net.csv:4 --routenet r.safetensors --labelled 1 --steps 3 --out n.safetensors")
	for line, want := range map[string][2]string{
		"routenet eval --simulate nsfnet:1":                                                    {"sample,path,delay,predicted", "0,181,"},
		"routenet simulate" + own:                                                              {"sample,path,delay,source,target", "0,1,"},
		"netxplain explain --iterative --routing routes.csv" + own:                             {"sample,path,link,weight,source,target,link_source,link_target", "0,1,1,"},
		"netxplain eval --simulate net.csv:1 --routenet r.safetensors --weights n.safetensors": {"sample,path,link,iterative,predicted", "0,5,"},
	} {
		result := gnnprobe(line + " --out out.csv")
		if rows := lines("out.csv"); rows[0] != want[0] || !strings.HasPrefix(rows[len(rows)-1], want[1]) || strings.Contains(line, "eval") && result["mre"] == nil {
			t.Errorf("%s: got %v, and %q to %q", line, result, rows[0], rows[len(rows)-1])
		}
	}
	for line, cause := range map[string]string{
		"routenet eval":                                          "give --samples",
		"routenet eval --samples .":                              "no samples",
		"routenet eval --simulate nsfnet":                        "a count",
		"routenet eval --topology traffic.csv --traffic x":       "traffic.csv: none of the first",
		"routenet eval --simulate gbn:1 --weights n.safetensors": "not gnnprobe's RouteNet",
		"netxplain explain --simulate gbn:1 --alpha 1":           "train one",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields(line), io.Discard, io.Discard), cause)
	}
}
