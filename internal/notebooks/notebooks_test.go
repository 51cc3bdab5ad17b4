package notebooks_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/jupyter"
	"github.com/gnnprobe/gnnprobe/internal/notebooks"
	"github.com/gnnprobe/gnnprobe/kernelext/kernel"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// An untrusted JupyterLab shows PNG and inline styles, and neither SVG nor scripts.
func TestCommittedOutputsShowWithoutTrust(t *testing.T) {
	forbidden := regexp.MustCompile(`(?i)<script|<style|<svg|image/svg|javascript|/(home|root|tmp|Users)/`)
	for _, path := range fx.Must(filepath.Glob(fx.Path("notebooks/*.ipynb"))) {
		var notebook struct {
			Cells []struct {
				Source  []string
				Outputs []struct {
					Type string `json:"output_type"`
					Data map[string]any
				}
			}
		}
		fx.Must(0, json.Unmarshal(fx.Must(os.ReadFile(path)), &notebook))
		for i, cell := range notebook.Cells {
			if strings.Contains(strings.Join(cell.Source, ""), "%%\n") && len(cell.Outputs) == 0 {
				t.Errorf("%s: cell %d has no output", path, i)
			}
			for _, output := range cell.Outputs {
				delete(output.Data, "image/png")
				if found := forbidden.FindString(fmt.Sprint(output.Data)); found != "" || output.Type != "display_data" {
					t.Errorf("%s: cell %d has %s output with %q", path, i, output.Type, found)
				}
			}
		}
	}
}

func TestThroughARealKernel(t *testing.T) {
	needJupyter(t)
	t.Chdir(fx.Path("notebooks"))
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	t.Setenv(store.Env, t.TempDir())
	fx.Must(kernel.Installer{Backend: device.Go}.Install(t.Context()))
	report := func(t *testing.T, notebook string, set map[string]string) (string, error) {
		page := filepath.Join(t.TempDir(), "report.html")
		return page, kernel.Report{Notebook: notebook, HTML: page, Set: set}.Write(t.Context())
	}

	t.Run("edge-attack", func(t *testing.T) {
		fx.Planetoid(t, "cora")
		inspect(t, fx.Must(report(t, "edge-attack.ipynb", map[string]string{"quick": "true"})), 9, "Table V", "The explainer helps", "Cora, SHA-256")
	})
	t.Run("netxplain", func(t *testing.T) {
		inspect(t, fx.Must(report(t, "netxplain.ipynb", map[string]string{"samples": "2"})), 7, "Figure 7", "GBN: 2 samples")
	})
	t.Run("robustness", func(t *testing.T) {
		inspect(t, fx.Must(report(t, "robustness.ipynb", map[string]string{"quick": "true"})), 8, "controls 2% of the nodes", "How the edits transfer")
	})
	t.Run("your-own-graph", func(t *testing.T) {
		inspect(t, fx.Must(report(t, "your-own-graph.ipynb", nil)), 3, "how friends.csv was read", "training lowers the loss", "friends.csv, SHA-256")
	})
	t.Run("from-pyg", func(t *testing.T) {
		page := fx.Must(report(t, "from-pyg.ipynb", map[string]string{"budgets": "[]float64{0, 0.01}", "seeds": "1"}))
		inspect(t, page, 3, "read as directed", "outputs differ from PyG's", "graph.npz, SHA-256")
	})
	t.Run("explainers", func(t *testing.T) {
		fx.Planetoid(t, "cora")
		inspect(t, fx.Must(report(t, "explainers.ipynb", map[string]string{"quick": "true"})), 6, "Random", "AUC per node", "Tree-Cycles, SHA-256")
	})
	t.Run("a failing cell", func(t *testing.T) {
		page, err := report(t, "quickstart.ipynb", map[string]string{"dataset": "corra"})
		fx.Fails(t, err, `no data set "corra"`)
		if _, err := os.Stat(page); err == nil {
			t.Error("a report was written")
		}
	})
	t.Run("a cell that does not compile", func(t *testing.T) {
		t.Chdir(t.TempDir())
		writeNotebook("typo.ipynb", `var data = lab.Dataset("demo")`, "%%\nshow.Dta(data)")
		_, err := report(t, "typo.ipynb", nil)
		if want := "kernel: typo.ipynb failed: code cell 2: Line 2: undefined: show.Dta; did you mean Data?"; fmt.Sprint(err) != want {
			t.Errorf("got %v", err)
		}
	})
	t.Run("in a live kernel", testALiveKernel)
	t.Run("in JupyterLab", testJupyterLab)
	t.Run("the examples in the docs", func(t *testing.T) {
		fx.Planetoid(t, "cora")
		t.Chdir(t.TempDir())
		var cells []string
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(fx.Must(os.ReadFile(fx.Path("docs/notebooks.md"))), -1) {
			cells = append(cells, string(block[1]))
		}
		writeNotebook("docs.ipynb", cells...)
		inspect(t, fx.Must(report(t, "docs.ipynb", nil)), 3, "provenance")
		fx.Must(os.Stat("gamma.pdf"))
	})
}

func TestThePythonInANotebookIsTheScriptThatMadeItsFiles(t *testing.T) {
	var notebook struct{ Cells []struct{ Source []string } }
	fx.Must(0, json.Unmarshal(fx.Must(os.ReadFile(fx.Path("notebooks/from-pyg.ipynb"))), &notebook))
	script := string(fx.Must(os.ReadFile(fx.Path("notebooks/example/papers/train.py"))))
	_, code, found := strings.Cut(script, "\"\"\"\n\n")
	if !found || !strings.Contains(strings.Join(notebook.Cells[0].Source, ""), "```python\n"+code+"```") {
		t.Error("the first cell of from-pyg.ipynb does not show train.py")
	}
}

func TestWriteKeepsWhatIsThere(t *testing.T) {
	dir := t.TempDir()
	own := filepath.Join(dir, "quickstart.ipynb")
	fx.Must(0, os.WriteFile(own, []byte("my work"), 0o600))
	written, kept, err := notebooks.Write(dir)
	if err != nil || !slices.Equal(kept, []string{"quickstart.ipynb"}) || !slices.Contains(written, "example/friends.csv") || string(fx.Must(os.ReadFile(own))) != "my work" {
		t.Errorf("wrote %v and kept %v: %v", written, kept, err)
	}
}

func TestFromAReleaseArchive(t *testing.T) {
	needJupyter(t)
	checkout, work := fx.Path(""), t.TempDir()
	t.Setenv("JUPYTER_DATA_DIR", filepath.Join(work, "jupyter"))
	t.Setenv(store.Env, filepath.Join(work, "cache"))
	shell := func(dir, line string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", line, "sh", work, checkout)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
		return string(out)
	}
	// Without -trimpath, which would compile every dependency again.
	shell(checkout, `make dist RELEASE=trial DISTFLAGS=; tar -C "$1" -xzf dist/trial.tar.gz; rm -r dist/trial dist/trial.tar.gz`)
	doctor := shell(work, `unset GOEXPERIMENT GOTOOLCHAIN; PATH=$1/trial:$PATH
		gnnprobe kernel install; gnnprobe notebooks; gnnprobe report notebooks/quickstart.ipynb --out report.html; gnnprobe doctor`)
	if !regexp.MustCompile(`(?s)SIMD +ok.*kernel +ok +cells use the source in ` + regexp.QuoteMeta(work)).MatchString(doctor) {
		t.Errorf("doctor says:\n%s", doctor)
	}
	inspect(t, filepath.Join(work, "report.html"), 3, "go (SIMD)", "demo (synthetic), SHA-256")

	fx.Must(0, os.WriteFile(filepath.Join(work, "main.go"), []byte(`package main
		import ("context"; "fmt"; "github.com/gnnprobe/gnnprobe/datasets"; "github.com/gnnprobe/gnnprobe/pkg/attack")
		func main() { g, _ := datasets.Load(context.Background(), "demo"); fmt.Print(g.NumNodes(), " ", attack.Search{}) }`), 0o600))
	printed := shell(work, `exec 2>/dev/null; go mod init example.com/user; cp "$2/go.sum" .
		go mod edit -require github.com/gnnprobe/gnnprobe@v0.0.0 -replace "github.com/gnnprobe/gnnprobe=$2"; go run -mod=mod .`)
	if printed != "2000 search" {
		t.Errorf("a module that imports the library printed %q", printed)
	}
}

// writeNotebook saves cells of code, or of Markdown where they start with #.
func writeNotebook(path string, sources ...string) {
	var cells []jupyter.Fields
	for _, source := range sources {
		cell := jupyter.Fields{"cell_type": "markdown", "source": source, "metadata": jupyter.Fields{}}
		if !strings.HasPrefix(source, "#") {
			cell["cell_type"], cell["outputs"], cell["execution_count"] = "code", []any{}, nil
		}
		cells = append(cells, cell)
	}
	metadata := jupyter.Fields{"kernelspec": jupyter.Fields{"name": kernel.Name, "display_name": "Go"}}
	notebook := jupyter.Fields{"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
	fx.Must(0, os.WriteFile(path, fx.Must(json.Marshal(notebook)), 0o600))
}

func needJupyter(t *testing.T) {
	if os.Getenv("GNNPROBE_NOTEBOOKS") == "" {
		t.Skip("skipped: running the notebooks needs Jupyter, Chromium and GNNPROBE_NOTEBOOKS=1")
	}
}
