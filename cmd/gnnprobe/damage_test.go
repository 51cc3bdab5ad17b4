package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// On a ring whose nodes all look alike, any model predicts one class.
func TestEveryCommandGivesAUselessModelItsVerdict(t *testing.T) {
	gnnprobe := inScratch(t)
	links, nodes := "source,target\n", "id,label,size\n"
	for v := range 100 {
		links += fmt.Sprintf("%d,%d\n", v, (v+1)%100)
		nodes += fmt.Sprintf("%d,%s,1\n", v, map[bool]string{true: "rare", false: "common"}[v%5 == 0])
	}
	fx.Must(0, os.WriteFile("links.csv", []byte(links), 0o600))
	fx.Must(0, os.WriteFile("nodes.csv", []byte(nodes), 0o600))
	const data, weights = " --data links.csv --node-table nodes.csv", " --weights w.safetensors"
	gnnprobe("train --epochs 20 --out w.safetensors" + data)
	for line, prefix := range map[string]string{
		"train --epochs 20":              "",
		"predict" + weights:              "",
		"attack --method dice" + weights: "clean_",
		"audit --attacks dice --targets 0-4 --out a.html" + weights: "clean_",
	} {
		r := gnnprobe(line + data)
		byClass, _ := r[prefix+"class_errors"].(map[string]any)
		if !strings.Contains(fmt.Sprint(r["verdict"]), "one class") || r["majority_mcr"] != 20.0 ||
			r[prefix+"balanced_error"] != 50.0 || r[prefix+"auc"] == nil || len(byClass) != 2 {
			t.Errorf("%s: got %v", line, r)
		}
	}
}

func TestPoisoningReportsItsVictims(t *testing.T) {
	gnnprobe := inScratch(t)
	gnnprobe("train --data demo --epochs 5 --out w.safetensors")
	r := gnnprobe("attack" + onModel + "--method dice --gamma 0 --poison model --victims 2")
	var rates []float64
	for _, rate := range r["victim_mcrs"].([]any) {
		rates = append(rates, rate.(float64))
	}
	mean, sd := stat.MeanStdDev(rates, nil)
	fx.Near(t, "victims, MCR, its deviation and gamma",
		[]float64{float64(len(rates)), r["mcr"].(float64), r["mcr_sd"].(float64), r["gamma"].(float64)}, []float64{2, mean, sd, 0}, 1e-9)
}

func TestCommandsAndCellsShareTheirResults(t *testing.T) {
	gnnprobe := inScratch(t)
	gnnprobe("train --data demo --epochs 5 --out w.safetensors")
	for _, line := range []string{
		"explain --targets 3", "explain --targets 3 --method integrated-gradients", "attack --method dice --gamma 2 --labels true",
	} {
		gnnprobe(line + onModel)
	}
	s := fx.Must(store.Default())
	stored := len(fx.Must(s.List()))
	model := lab.Weights(lab.New(lab.Config{Store: s}).Dataset("demo"), "w.safetensors", gnn.Known{})
	lab.Explain(model, explain.Deletion{}, 3).Get()
	lab.Explain(model, explain.IntegratedGradients{}, 3).Get()
	lab.Attack(model, attack.DICE{Budget: 0.05}).Get()
	if now := len(fx.Must(s.List())); now != stored {
		t.Errorf("the cells added %d entries to the commands' %d", now-stored, stored)
	}
}
