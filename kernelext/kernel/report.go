package kernel

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/internal/jupyter"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

// Report executes a notebook and exports it as one HTML page that loads nothing
// from the network and ends with its provenance.
type Report struct {
	// Notebook is the file to run. Its cells run in its folder.
	Notebook string
	// HTML is where the page goes.
	HTML string
	// Executed, if set, is where the notebook goes with its new outputs.
	Executed string
	// Set changes knobs for this run, by name: see docs/commands.md.
	Set map[string]string
	// Backend must be that of an installed kernel. The default is the Go backend.
	Backend string
	// Env adds NAME=value to the cells' environment.
	Env []string
	// Log gets a line for each stage.
	Log io.Writer
}

// Write makes the report. If a cell fails, it writes nothing and returns that cell's error.
func (r Report) Write(ctx context.Context) error {
	n, err := r.prepare()
	if err != nil {
		return fmt.Errorf("kernel: %s: %w", r.Notebook, err)
	}
	if err := r.checkOutputs(); err != nil {
		return err
	}
	name, err := kernelFor(cmp.Or(r.Backend, device.Go))
	if err != nil {
		return err
	}
	logf(r.Log, "Executing %s", r.Notebook)
	executed, err := r.nbconvert(ctx, n, "--to=notebook", "--execute", "--ExecutePreprocessor.kernel_name="+name,
		"--ExecutePreprocessor.timeout=-1", "--ExecutePreprocessor.record_timing=False")
	if err != nil {
		return err
	}
	if n, err = parseNotebook([]byte(executed)); err != nil {
		return err
	}
	n.dropProgress()
	if r.Executed != "" {
		if err := atomicfile.Write(r.Executed, n.encode); err != nil {
			return err
		}
	}
	if n.Metadata["title"] == nil {
		n.Metadata["title"] = strings.TrimSuffix(filepath.Base(r.Notebook), ".ipynb")
	}
	page, err := r.nbconvert(ctx, n, "--to=html", "--HTMLExporter.mathjax_url=", "--HTMLExporter.require_js_url=", "--HTMLExporter.mermaid_js_url=")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(r.HTML, []byte(strings.Replace(page, "</head>", wrapCode+"</head>", 1)))
}

// wrapCode keeps long lines of Go on the page, where nbconvert would clip them.
const wrapCode = "<style>.highlight pre { white-space: pre-wrap; tab-size: 4; }</style>"

// checkOutputs comes first, since a notebook may run for an hour.
func (r Report) checkOutputs() error {
	if r.Executed != "" {
		if filepath.Clean(r.Executed) == filepath.Clean(r.HTML) {
			return fmt.Errorf("kernel: the page and the notebook cannot both be saved as %s", r.HTML)
		}
		if err := atomicfile.Check(r.Executed, ".ipynb"); err != nil {
			return err
		}
	}
	return atomicfile.Check(r.HTML, atomicfile.HTML...)
}

func (r Report) prepare() (*notebook, error) {
	text, err := os.ReadFile(r.Notebook)
	if err != nil {
		return nil, err
	}
	n, err := parseNotebook(text)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(r.Set)) {
		if err := n.set(name, r.Set[name]); err != nil {
			return nil, err
		}
	}
	n.endWithProvenance()
	return n, nil
}

// encode writes the notebook in Jupyter's own style, so that diffs stay small.
func (n *notebook) encode(w io.Writer) error {
	out := json.NewEncoder(w)
	out.SetIndent("", " ")
	out.SetEscapeHTML(false)
	return out.Encode(n)
}

// blame turns nbconvert's complaints into the number of the cell that failed, and the kernel's words on it.
func (n *notebook) blame(err error) error {
	const rule = "\n------------------\n" // around the cell's code, and after each of its streams
	complaints := err.Error()
	_, words, found := strings.CutLast(complaints, rule)
	number := 0
	for _, cell := range n.Cells {
		if cell["cell_type"] != "code" {
			continue
		}
		if number++; found && strings.Contains(complaints, rule+code(cell)+rule) {
			return fmt.Errorf("code cell %d: %s", number, strings.TrimSpace(words))
		}
	}
	return err
}

func (r Report) nbconvert(ctx context.Context, n *notebook, args ...string) (string, error) {
	cmd, err := Nbconvert.Command(ctx, r.Log, append(args, "--stdin", "--stdout", "--log-level=ERROR")...)
	if err != nil {
		return "", err
	}
	var input bytes.Buffer
	if err := n.encode(&input); err != nil {
		return "", err
	}
	cmd.Dir, cmd.Stdin = filepath.Dir(r.Notebook), &input
	cmd.Env = slices.Concat(cmd.Env, r.Env, []string{jupyter.UnattendedEnv + "=1"})
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it stops its kernel
	out, err := output(cmd)
	if err != nil {
		return "", fmt.Errorf("kernel: %s failed: %w", r.Notebook, cmp.Or(ctx.Err(), n.blame(err)))
	}
	return out, nil
}
