package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

const (
	clubLinks = "source,target\n<script>,=1+1\n=1+1,a_b&c\na_b&c,\"x, y\"\n\"x, y\",-5\n-5,@z\n"
	clubNodes = "id,size,label\n<script>,1,=a\n=1+1,2,=a\na_b&c,1,=a\n\"x, y\",8,b\n-5,9,b\n@z,7,b\n"
	onClub    = " --data links.csv --node-table nodes.csv "
)

func writeClub(nodes string) {
	fx.Must(0, os.WriteFile("links.csv", []byte(clubLinks), 0o600))
	fx.Must(0, os.WriteFile("nodes.csv", []byte(nodes), 0o600))
}

func cellsOf(path string) []string {
	return slices.Concat(fx.Must(csv.NewReader(bytes.NewReader(fx.Must(os.ReadFile(path)))).ReadAll())...)
}

func TestAGraphOfOnesOwnKeepsItsIDsAsText(t *testing.T) {
	gnnprobe := inScratch(t)
	writeClub(clubNodes)
	if info := gnnprobe("info" + onClub); info["edges"] != 10.0 || info["classes"] != 2.0 || !strings.Contains(fmt.Sprint(info["notes"]), `features are in "size"`) {
		t.Errorf("info: %v", info)
	}
	gnnprobe("train" + onClub + "--epochs 20 --out w.safetensors")
	const model = onClub + "--weights w.safetensors "
	gnnprobe("predict" + model + "--out classes.csv")
	gnnprobe("explain" + model + "--targets =1+1,-5 --out masks.csv")
	attacked := gnnprobe("attack" + model + "--method dice --insertions 8 --deletions 4 --out flips.csv")
	if rescored := gnnprobe("predict" + model + "--flips flips.csv"); rescored["mcr"] != attacked["mcr"] {
		t.Errorf("attacked %v, rescored %v", attacked, rescored)
	}
	for _, path := range []string{"classes.csv", "masks.csv", "flips.csv"} {
		for _, id := range []string{"<script>", "'=1+1", "a_b&c", "x, y", "-5", "'@z"} {
			if cells := cellsOf(path); !slices.Contains(cells, id) || slices.Contains(cells, "=1+1") || slices.Contains(cells, "=a") {
				t.Errorf("%s lacks %s, or has a formula: %q", path, id, cells)
			}
		}
	}
	var stderr strings.Builder
	fx.Must(0, run(t.Context(), append(strings.Fields("explain"+model+"--targets"), `"x, y", @z`), io.Discard, &stderr))
	if !strings.Contains(stderr.String(), "5 links mirrored") {
		t.Errorf("loading said only %q", stderr.String())
	}
}

func TestStoredResultsFollowAFilesContent(t *testing.T) {
	gnnprobe := inScratch(t)
	entriesAfter := func(nodes, flags string) int {
		writeClub(nodes)
		gnnprobe("train --epochs 2" + onClub + flags)
		return len(gnnprobe("store list")["entries"].([]any))
	}
	once := entriesAfter(clubNodes, "")
	got := []int{entriesAfter(clubNodes, ""), entriesAfter(strings.Replace(clubNodes, "9", "6", 1), ""), entriesAfter(clubNodes, "--split-seed 1")}
	if !slices.Equal(got, []int{once, 2 * once, 3 * once}) {
		t.Errorf("the store had %d entries, and then %v", once, got)
	}
}

func TestNoCommandWritesOverAGraphsFiles(t *testing.T) {
	gnnprobe := inScratch(t)
	writeClub(clubNodes)
	gnnprobe("train" + onClub + "--epochs 1 --out w.safetensors")
	fx.Must(0, os.Symlink("nodes.csv", "alias.csv"))
	for _, command := range []string{"train", "predict --weights w.safetensors", "explain --weights w.safetensors", "attack --weights w.safetensors"} {
		for _, out := range []string{"./links.csv", "alias.csv"} {
			fx.Fails(t, run(t.Context(), strings.Fields(command+onClub+"--out "+out), io.Discard, io.Discard), "overwrite")
		}
	}
	if string(fx.Must(os.ReadFile("nodes.csv"))) != clubNodes || string(fx.Must(os.ReadFile("links.csv"))) != clubLinks {
		t.Error("an input changed")
	}
}

func TestMistakesWithOnesOwnFilesNameTheFlag(t *testing.T) {
	gnnprobe := inScratch(t)
	writeClub(clubNodes)
	fx.Must(0, os.WriteFile("few.csv", []byte("id\n@z\n"), 0o600))
	own := fx.Path("testdata/pyg/own")
	pyg := "predict --features normalized --data " + own + "/pyg.npz --weights " + own
	gnnprobe(pyg + "/unordered.safetensors --activation leaky_relu --layers first,then,later,end")
	for line, cause := range map[string]string{
		pyg + "/mixed.pt":                            "give --activation",
		pyg + "/unordered.safetensors":               "give --layers",
		"info --data demo --node-table nodes.csv":    "built-in data set",
		"info --data links.csv --label-column x":     "need a node table",
		"info --data absent.csv":                     "absent.csv: no such file",
		"info" + onClub + "--label-column colour":    `no column "colour": give --label-column`,
		"info" + onClub + "--ignore-columns shape":   `no column "shape"`,
		"info --data links.csv --node-table few.csv": "or --drop-unknown-ids",
		"info" + onClub + "--id-column key":          "give --id-column",
		"train --data links.csv":                     "two classes",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields(line), io.Discard, io.Discard), cause)
	}
}

func TestADroppedNodeIsSaidToBeDropped(t *testing.T) {
	gnnprobe := inScratch(t)
	writeClub(clubNodes + "loner,3,b\n")
	const onPart = onClub + "--largest-component "
	gnnprobe("train" + onPart + "--epochs 1 --out w.safetensors")
	for id, cause := range map[string]string{"loner": "outside the largest component", "99999": `has no node "99999"`} {
		line := "explain" + onPart + "--weights w.safetensors --targets " + id
		fx.Fails(t, run(t.Context(), strings.Fields(line), io.Discard, io.Discard), "--targets", cause)
	}
}
