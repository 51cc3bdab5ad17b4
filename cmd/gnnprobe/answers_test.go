package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func TestAFewTargetsGetAnswers(t *testing.T) {
	gnnprobe := inScratch(t)
	gnnprobe("train --data demo --epochs 50 --out w.safetensors")
	const line = "explain" + onModel + "--targets 1500-1509"
	var printed strings.Builder
	fx.Must(0, run(t.Context(), strings.Fields(line), &printed, io.Discard))
	findings := map[any]int{}
	for _, entry := range gnnprobe(line)["answers"].([]any) {
		a := entry.(map[string]any)
		top, counterfactual := a["for"].([]any)[0].(map[string]any), a["counterfactual"].(map[string]any)
		for _, want := range []string{
			fmt.Sprintf("Node %s is put in class %s, with confidence %.1f%%.", a["id"], a["predicted"], 100*a["confidence"].(float64)),
			fmt.Sprintf("%s – %s", top["source"], top["target"]),
		} {
			if !strings.Contains(printed.String(), want) {
				t.Errorf("the text lacks %q:\n%s", want, &printed)
			}
		}
		isFound := counterfactual["finding"] == "found"
		if findings[counterfactual["finding"]]++; isFound != (len(counterfactual["delete"].([]any)) > 0) || isFound != (counterfactual["then"] != nil) {
			t.Errorf("the counterfactual is %v", counterfactual)
		}
	}
	for text, want := range map[string]int{
		"Faithfulness:": 10, "Counterfactual (": findings["found"], "its features decide": findings["its features decide"],
	} {
		if got := strings.Count(printed.String(), text); got != want || got == 0 {
			t.Errorf("%q is printed %d times, want %d", text, got, want)
		}
	}
	if many := gnnprobe("explain" + onModel + "--targets 1500-1510"); many["answers"] != nil {
		t.Errorf("11 nodes get the answers %v", many["answers"])
	}
}

func TestPicturesAndPages(t *testing.T) {
	gnnprobe := inScratch(t)
	gnnprobe("train --data demo --epochs 5 --out w.safetensors")
	for out, want := range map[string]string{"a.png": "\x89PNG", "a.PDF": "%PDF", "a.svg": "Why node 7 is", "a.html": `"ids":["7","3"]`} {
		gnnprobe("explain" + onModel + "--targets 7,3 --out " + out)
		if !strings.Contains(string(fx.Must(os.ReadFile(out))), want) {
			t.Errorf("%s lacks %q", out, want)
		}
	}
	for targets, cause := range map[string]string{"": "not 2000", "--targets 0-10": "10 nodes at most, not 11"} {
		// The score is refused only once the explainer starts.
		line := "explain" + onModel + "--score other --out a.png " + targets
		fx.Fails(t, run(t.Context(), strings.Fields(line), io.Discard, io.Discard), cause, ".html")
	}
}
