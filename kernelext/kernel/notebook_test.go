package kernel

import (
	"os"
	"os/exec"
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
	fx.Must(output(goCommand(t.Context(), dir, cellEnv("xla:cuda"), "list", "-deps", "./kernelext/...", "./internal/xlasetup")))
}

func TestAGPUIsFoundThroughItsDriver(t *testing.T) {
	if _, err := exec.LookPath("/bin/sh"); err != nil {
		t.Skip("skipped: needs /bin/sh")
	}
	t.Setenv("PATH", t.TempDir())
	without := HasNVIDIAGPU(t.Context())
	fx.Must(0, os.WriteFile(filepath.Join(os.Getenv("PATH"), "nvidia-smi"), []byte("#!/bin/sh\necho 'GPU 0: a mock'\n"), 0o700))
	if without || !HasNVIDIAGPU(t.Context()) {
		t.Error("the GPU is found without a driver, or not with one")
	}
}

func TestAReportNeedsTheKernelOfItsBackend(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	fx.Fails(t, Report{Notebook: fx.Path("notebooks/quickstart.ipynb"), Backend: "xla:cuda"}.Write(t.Context()), "kernel install --backend xla:cuda")
}
