package notebooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/kernel"
)

// startJupyterLab serves a folder on the loopback address, and returns a function that makes its pages' URLs.
func startJupyterLab(t *testing.T, dir string) (url func(path string) string) {
	runtime := t.TempDir()
	t.Setenv("JUPYTER_RUNTIME_DIR", runtime)
	t.Setenv("JUPYTER_CONFIG_DIR", t.TempDir())
	cmd := fx.Must(kernel.LabCommand(t.Context(), nil, dir, "--no-browser", "--allow-root", "--ip=127.0.0.1",
		"--expose-app-in-browser", "--LabApp.news_url=", "--LabApp.extension_manager=readonly",
		"--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"))
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it stops its kernels
	fx.Must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })

	var server struct{ URL, Token string }
	for range 600 {
		text, _ := os.ReadFile(filepath.Join(runtime, fmt.Sprintf("jpserver-%d.json", cmd.Process.Pid)))
		if json.Unmarshal(text, &server) == nil {
			return func(path string) string { return server.URL + path + "&token=" + server.Token }
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("JupyterLab did not start")
	return nil
}

// await returns the first value of a script that is not empty.
func await(ctx context.Context, script string) string {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		if value, _ := chromedp.Run(ctx, chromedp.Evaluate[string](script)); value != "" {
			return value
		}
	}
	panic("this never had a value: " + script)
}

func testJupyterLab(t *testing.T) {
	dir := t.TempDir()
	fx.Must(0, os.CopyFS(dir, os.DirFS(fx.Path("notebooks"))))
	writeNotebook(filepath.Join(dir, "typo.ipynb"),
		"# A title\n<script>document.title = 'ran'</script>",
		"var model = lab.Train(lab.Dataset(\"demo\"), gnn.GCN{})\n%%\nshow.Text(\"first\")",
		"var model = lab.Trian(lab.Dataset(\"demo\"), gnn.GAT{})",
		"%%\nshow.Text(\"stale\")")
	url, ctx := startJupyterLab(t, dir), openBrowser(t)

	// This comes first, since JupyterLab asks before it lets the browser leave an edited notebook.
	t.Run("the sanitised export", func(t *testing.T) {
		fx.Must(0, chromedp.Do(ctx, chromedp.Navigate(url("nbconvert/html/quickstart.ipynb?sanitize_html=true"))))
		if text := await(ctx, `document.body.innerText`); strings.Contains(text, "</") {
			t.Errorf("the page shows raw tags:\n%s", text)
		}
		const lacking = `"lacks " + ["h1", "h2", "p", "th", "caption", "img"].filter(tag => !document.querySelector(tag))`
		if got := await(ctx, lacking); got != "lacks " {
			t.Errorf("the page %s", got)
		}
		fx.Must(0, chromedp.Do(ctx, chromedp.Navigate(url("nbconvert/html/typo.ipynb?sanitize_html=true"))))
		if title := await(ctx, `document.title`); title != "typo" {
			t.Errorf("a script in a cell has run: the title is %q", title)
		}
	})
	t.Run("Run All", func(t *testing.T) {
		fx.Must(0, chromedp.Do(ctx, chromedp.Navigate(url("lab/tree/typo.ipynb?reset"))))
		await(ctx, `[...jupyterapp.shell.widgets("main")].some(w => w.sessionContext?.kernelDisplayStatus == "idle") ? "ready" : ""`)
		await(ctx, `jupyterapp.commands.execute("notebook:run-all-cells").finally(() => window.ended = true), "started"`)
		got := await(ctx, `window.ended && ![...document.querySelectorAll(".jp-InputPrompt")].some(p => p.innerText.includes("*")) ?
			[...document.querySelectorAll(".jp-OutputArea-output")].map(o => o.innerText.trim()).join("|") : ""`)
		if got != "first|Line 1: undefined: lab.Trian; did you mean Train?" {
			t.Errorf("the outputs are %q", got)
		}
	})
	t.Run("Tab", func(t *testing.T) {
		await(ctx, `jupyterapp.commands.execute("notebook:insert-cell-below")
			.then(() => jupyterapp.commands.execute("notebook:enter-edit-mode")), "asked"`)
		await(ctx, `document.activeElement.isContentEditable && !document.activeElement.innerText.trim() ? "editing" : ""`)
		fx.Must(0, chromedp.Do(ctx, chromedp.KeyEvent("lab.Tr\t")))
		if got := await(ctx, `document.querySelector(".jp-Completer-list")?.innerText ?? ""`); !strings.Contains(got, "TrainNetXplain") {
			t.Errorf("the completions are %q", got)
		}
	})
}
