package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func TestEachModelIsTrainedOnTheEdgeDataThatItUses(t *testing.T) {
	gnnprobe := inScratch(t)
	data, links := writeRing(), "source,target,weight,kind\n"
	for v := range 30 {
		links += fmt.Sprintf("n%d,n%d,%d,%d\n", v, (v+1)%30, 1+v%4, v%3)
	}
	fx.Must(0, os.WriteFile("ring.csv", []byte(links), 0o600))
	for _, flags := range []string{
		"gin --directed", "mlp", "appnp --hops 3 --alpha 0.2 --weighted", "gatv2 --heads 2 --edge-attributes weight,kind",
	} {
		trained := gnnprobe("train" + data + "--epochs 5 --out w.safetensors --model " + flags)
		if predicted := gnnprobe("predict" + data + "--weights w.safetensors"); predicted["mcr"] != trained["mcr"] {
			t.Errorf("%s: trained %v, predicted %v", flags, trained, predicted)
		}
	}
	for flags, cause := range map[string]string{
		"sage --weighted":                       "gcn and appnp use: give one of those as --model, or leave out --weighted",
		"gcn --edge-attributes kind":            "gat and gatv2 use: give one of those as --model, or leave out --edge-attributes",
		"gcn --weighted --edge-attributes kind": "no built-in model uses both",
		"gin --hops 3":                          "only appnp",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields("train"+data+"--model "+flags), io.Discard, io.Discard), cause)
	}
}
