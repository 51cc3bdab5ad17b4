package notebooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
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
	t.Run("the examples in the docs", func(t *testing.T) {
		fx.Planetoid(t, "cora")
		t.Chdir(t.TempDir())
		var cells []map[string]any
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(fx.Must(os.ReadFile(fx.Path("docs/notebooks.md"))), -1) {
			cells = append(cells, map[string]any{"cell_type": "code", "source": string(block[1]), "metadata": map[string]any{}, "outputs": []any{}, "execution_count": nil})
		}
		notebook := map[string]any{"cells": cells, "metadata": map[string]any{}, "nbformat": 4, "nbformat_minor": 4}
		fx.Must(0, os.WriteFile("docs.ipynb", fx.Must(json.Marshal(notebook)), 0o600))
		inspect(t, fx.Must(report(t, "docs.ipynb", nil)), 3, "provenance")
		fx.Must(os.Stat("gamma.pdf"))
	})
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

func needJupyter(t *testing.T) {
	if os.Getenv("GNNPROBE_NOTEBOOKS") == "" {
		t.Skip("skipped: running the notebooks needs Jupyter, Chromium and GNNPROBE_NOTEBOOKS=1")
	}
}

// inspect opens a report in Chromium, where no host name resolves.
func inspect(t *testing.T, page string, figures int, texts ...string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer closeBrowser()
	var requests sync.Map
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		if sent, is := event.(*network.EventRequestWillBeSent); is && !strings.HasPrefix(sent.Request.URL, "data:") {
			requests.Store(sent.Request.URL, true)
		}
	}))
	defer closeTab()

	fx.Must(0, chromedp.Do(ctx, chromedp.Navigate("file://"+page)))
	widths := fx.Must(chromedp.Run(ctx, chromedp.Evaluate[[]int](`[...document.images].map(image => image.naturalWidth)`)))
	if len(widths) != figures || slices.Contains(widths, 0) {
		t.Errorf("the images have widths %v, want %d that are whole", widths, figures)
	}
	shown := fx.Must(chromedp.Run(ctx, chromedp.Evaluate[string](`document.body.innerText`)))
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	if tex := regexp.MustCompile(`\$|\\[a-z]+\{`).FindString(shown); tex != "" {
		t.Errorf("the page shows TeX that is not typeset: %s", tex)
	}
	if _, seen := requests.LoadAndDelete("file://" + page); !seen {
		t.Error("the request for the page itself went unseen")
	}
	for url := range requests.Range {
		t.Errorf("the page asked for %s", url)
	}
}
