package kernel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func TestKnobs(t *testing.T) {
	n := fx.Must(parseNotebook([]byte(`{"nbformat": 4, "cells": [
		{"cell_type": "markdown", "source": "quick = 1"},
		{"cell_type": "code", "source": ["var dataset = \"a//b\" // note\n", "var (\n", "\tquick  = false\n", ")"]}]}`)))
	fx.Must(0, n.set("dataset", `co"ra`))
	fx.Must(0, n.set("quick", "true"))
	if got, want := code(n.Cells[1]), "var dataset = \"co\\\"ra\" // note\nvar (\n\tquick  = true\n)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	fx.Fails(t, n.set("slow", "1"), "slow = ...")
	fx.Fails(t, n.set("quick", "1 2"), "not a Go expression")
	n.endWithProvenance()
	if n.endWithProvenance(); len(n.Cells) != 3 {
		t.Errorf("got %d cells", len(n.Cells))
	}
}

func TestAKnobKeepsItsType(t *testing.T) {
	for line, want := range map[string]string{
		"gamma := 2.0":                     "gamma := 4.0",
		"gamma := 2":                       "gamma := 4",
		"\tgamma = 1e-3 // a ratio":        "\tgamma = 4.0 // a ratio",
		"var gamma float64 = 2":            "var gamma float64 = 4",
		"gammas := 1\nconst gamma = \"2\"": "gammas := 1\nconst gamma = \"4\"",
	} {
		n := notebook{Cells: []map[string]any{{"cell_type": "code", "source": line}}}
		if err := n.set("gamma", "4"); err != nil || code(n.Cells[0]) != want {
			t.Errorf("%q became %q, %v", line, code(n.Cells[0]), err)
		}
	}
	n := notebook{Cells: []map[string]any{{"cell_type": "code", "source": "gammas = []int{\n1,\n}"}}}
	fx.Fails(t, n.set("gammas", "nil"), "goes on past its line")
}

func TestTheEmbeddedSourceBuildsOutsideTheCheckout(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	if inside := fx.Must(findSource("")); inside != fx.Path("") {
		t.Errorf("in the checkout, got %s", inside)
	}
	t.Chdir(t.TempDir())
	dir := fx.Must(findSource(""))
	if !strings.HasPrefix(dir, os.Getenv("JUPYTER_DATA_DIR")) || dir != fx.Must(findSource("")) {
		t.Errorf("outside it, got %s", dir)
	}
	// Listing resolves every import and embedded file, which is what could be missing.
	tools := fx.Must(findToolchain(t.Context(), dir))
	fx.Must(0, tools.run(t.Context(), "xla:cuda", "list", "-deps", "./kernelext/...", "./internal/xlasetup", "./internal/relay"))
}

func TestAReportNeedsTheKernelOfItsBackend(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	fx.Fails(t, Report{Notebook: fx.Path("notebooks/quickstart.ipynb"), HTML: filepath.Join(t.TempDir(), "r.html"), Backend: "xla:cuda"}.Write(t.Context()), "kernel install --backend xla:cuda")
}
