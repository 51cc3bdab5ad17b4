package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

// writeRing writes a ring of 30 nodes of two classes, with 14 signed features.
// Each link is listed in one direction.
func writeRing() (flags string) {
	links, nodes := "source,target\n", "id,label,a,b,c,d,e,f,g,h,i,j,k,l,m,n\n"
	for v := range 30 {
		links += fmt.Sprintf("n%d,n%d\n", v, (v+1)%30)
		nodes += fmt.Sprintf("n%d,%d", v, v/15)
		for c := range 14 {
			nodes += fmt.Sprintf(",%d.5", (v*v+c*v+c)%5-2)
		}
		nodes += "\n"
	}
	fx.Must(0, os.WriteFile("ring.csv", []byte(links), 0o600))
	fx.Must(0, os.WriteFile("nodes.csv", []byte(nodes), 0o600))
	return " --data ring.csv --node-table nodes.csv "
}

func TestEachDeclarationIsAskedForByItsFlag(t *testing.T) {
	gnnprobe := inScratch(t)
	predict := "predict" + writeRing() + "--weights " + fx.Path("testdata/pyg/gcn.safetensors")
	for flags, cause := range map[string]string{
		" --features raw":                                          "give --activation, which declares a plain stack",
		" --features raw --activation relu":                        "or give --cleaned-graph",
		" --features normalized --activation relu --cleaned-graph": "give --features l1",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields(predict+flags), io.Discard, io.Discard), cause)
	}
	gnnprobe(predict + " --features l1 --activation relu --cleaned-graph")
}

func TestASingleLogitWorksInEveryCommand(t *testing.T) {
	gnnprobe := inScratch(t)
	model := writeRing() + "--features raw --activation tanh --cleaned-graph --weights " + fx.Path("testdata/pyg/saved/single-gcn.pt")
	if explained := gnnprobe("explain" + model + " --targets n1,n20"); explained["nodes"] != 2.0 {
		t.Errorf("explained %v", explained)
	}
	gnnprobe("predict" + model + " --out clean.csv")
	gnnprobe("attack" + model + " --targets n0,n1,n2,n3,n15,n16,n17,n18 --flips 20 --effort 0.01 --labels predicted --out flips.csv")
	gnnprobe("predict" + model + " --flips flips.csv --out attacked.csv")
	inClass1 := func(path string) (count int) {
		for _, row := range lines(path) {
			if cells := strings.Split(row, ","); len(cells) == 6 && cells[3] == "1" {
				count++
			}
		}
		return count
	}
	if inClass1("clean.csv") == inClass1("attacked.csv") {
		t.Errorf("class 1 has %d nodes, also after the attack", inClass1("clean.csv"))
	}
	gnnprobe("audit" + model + " --attacks prbcd --budgets 0.1 --out audit.html")
}
