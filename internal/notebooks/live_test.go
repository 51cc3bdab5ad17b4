package notebooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/jupyter"
	"github.com/gnnprobe/gnnprobe/kernelext/kernel"
)

// liveKernel is the installed kernel, started as Jupyter starts it.
type liveKernel struct {
	*jupyter.Peer
	ctx context.Context
}

func startKernel(t *testing.T) liveKernel {
	var spec struct {
		Argv []string
		Env  map[string]string
	}
	dir := fx.Must(kernel.Installed(kernel.Name)).Dir
	fx.Must(0, json.Unmarshal(fx.Must(os.ReadFile(filepath.Join(dir, "kernel.json"))), &spec))
	private := fx.Must(os.MkdirTemp("", "k")) // a socket's path must be short
	file := filepath.Join(private, "kernel-0.json")
	connection := fx.Must(jupyter.WriteConnection(file))
	spec.Argv[slices.Index(spec.Argv, "{connection_file}")] = file

	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	cmd := exec.CommandContext(ctx, spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir, cmd.Env = t.TempDir(), os.Environ()
	for name, value := range spec.Env {
		cmd.Env = append(cmd.Env, name+"="+os.ExpandEnv(value))
	}
	fx.Must(0, cmd.Start())
	k := liveKernel{fx.Must(connection.Dial(ctx)), ctx}
	t.Cleanup(func() {
		defer stop()
		defer os.RemoveAll(private)
		k.Send(jupyter.Request(jupyter.Control, "shutdown_request", jupyter.Fields{"restart": false}))
		if err := cmd.Wait(); err != nil {
			t.Errorf("the kernel ended with %v", err)
		}
	})
	return k
}

// outcome is a request's reply, and the text that it showed.
type outcome struct {
	reply jupyter.Fields
	shown string
}

// send sends all the requests at once, as Run All does. It presses Stop when
// stopAt is first in something that is published, unless that is empty.
func (k liveKernel) send(stopAt string, requests ...jupyter.Message) []outcome {
	for _, request := range requests {
		k.Send(request)
	}
	outcomes := make([]outcome, len(requests))
	for pending := 2 * len(requests); pending > 0; { // a reply and a last status for each
		var m jupyter.Message
		select {
		case m = <-k.Incoming:
		case <-k.ctx.Done():
			panic(fmt.Sprint("the kernel hangs after ", outcomes))
		}
		i := slices.IndexFunc(requests, m.Answers)
		switch {
		case i < 0:
		case m.Kind() == "interrupt_reply": // which no status follows
			pending -= 2
		case m.Channel == jupyter.Shell:
			outcomes[i].reply = m.Content
			pending--
		case m.Idle():
			pending--
		case m.Kind() == "error":
			outcomes[i].shown += fmt.Sprintln(m.Content["traceback"].([]any)...)
		default:
			outcomes[i].shown += m.Content.Text("text")
		}
		if stopAt != "" && strings.Contains(fmt.Sprint(m.Content), stopAt) {
			k.Send(jupyter.Request(jupyter.Control, "interrupt_request", jupyter.Fields{}))
			stopAt = ""
		}
	}
	return outcomes
}

// runAll returns each cell's status and text.
func (k liveKernel) runAll(stopAt string, cells ...string) (results []string) {
	var requests []jupyter.Message
	for _, cell := range cells {
		requests = append(requests, jupyter.Execute(cell))
	}
	for _, o := range k.send(stopAt, requests...) {
		results = append(results, strings.TrimSpace(o.reply.Text("status")+" "+o.shown))
	}
	return results
}

// askAt makes a request about the place in the code that ^ marks.
func (k liveKernel) askAt(kind, code string) jupyter.Fields {
	before, after, _ := strings.Cut(code, "^")
	content := jupyter.Fields{"code": before + after, "cursor_pos": len([]rune(before)), "detail_level": 0}
	return k.send("", jupyter.Request(jupyter.Shell, kind, content))[0].reply
}

func testALiveKernel(t *testing.T) {
	k := startKernel(t)
	expect := func(got []string, want ...string) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	const use = "%%\nfmt.Print(model.Name())"
	expect(k.runAll("", "var data = lab.Dataset(\"demo\")\nvar model = lab.Train(data, gnn.GCN{})", use), "ok", "ok GCN")

	t.Run("Run All ends at a typo", func(*testing.T) {
		expect(k.runAll("", "// a new model\nvar model = lab.Trian(data, gnn.GAT{})", use, use),
			"error Line 2: undefined: lab.Trian; did you mean Train?", "aborted", "aborted")
		expect(k.runAll("", "var model = (", use), "error Line 1: expected operand, found 'EOF'", "aborted")
		expect(k.runAll("", use), "ok GCN")
	})
	t.Run("Stop ends the run", func(*testing.T) {
		const endless = "%%\nmodel.With(gnn.Training{Epochs: 1e6}).Get()"
		const stopped = "error Stopped. The steps that had finished are kept."
		expect(k.runAll("Training GCN", endless, use), stopped, "aborted")
		expect(k.runAll("Epochs: 1e6", endless, use), stopped, "aborted") // while it compiles
		const two = "%%\nshow.Attack(lab.Attack(model, attack.Search{Budget: 0.1, Effort: 99}), " +
			"lab.Attack(model, attack.Search{Budget: 0.2, Effort: 99}))"
		expect(k.runAll("Running attacks", two, use), stopped, "aborted")                   // so their bar shows before either ends
		k.send("", jupyter.Request(jupyter.Control, "interrupt_request", jupyter.Fields{})) // with nothing to stop
		expect(k.runAll("", use), "ok GCN")
	})
	t.Run("a mistake is one line", func(t *testing.T) {
		const explained = "show.Neighbourhood(lab.Explain(model, explain.Random{}%s), 99999)"
		for cell, cause := range map[string]string{
			"%%\nshow.Neighborhood(data)":              "Line 2: undefined: show.Neighborhood; did you mean Neighbourhood?",
			"%%\nmodel.Sed(1)":                         "did you mean Seed?",
			"var other = gnn.GCN{Hiden: 8}":            "did you mean Hidden?",
			"%%\n_ = graph.OnePlsu":                    "has OnePlsu",
			"show.Data(data)":                          "below a line that has only %%",
			"var data = 3":                             "Cell [1], line 2: cannot use data",
			"%%\n\nshow.Data(lab.Dataset(\"corra\"))":  `Line 3: datasets: there is no data set "corra"`,
			"%%\n" + fmt.Sprintf(explained, ""):        "99999",
			"%%\n" + fmt.Sprintf(explained, ", 99999"): "no node 99999",
			"%%\nvar none []int\n_ = none[3]":          "Line 3: runtime error: index out of range",
			"%%\nos.Exit(3)":                           "exit status 3",
		} {
			if got := k.runAll("", cell)[0]; !strings.HasPrefix(got, "error") || !strings.Contains(got, cause) || strings.Contains(got, "\n") {
				t.Errorf("%q gave %q", cell, got)
			}
		}
		expect(k.runAll("", "%%\nfmt.Fprint(os.Stderr, \"panic: only a word\")"), "ok panic: only a word")
	})
	t.Run("completion and help", func(t *testing.T) {
		for code, want := range map[string]string{
			"lab.^": "Train", "%%\nshow.Data(lab.^": "Dataset", "%%\nmodel.Se^": "Seed",
			"var a = gnn.GCN{Hi^}": "Hidden", "%%\n_ = \"é😀\"; show.Nei^": "Neighbourhood",
		} {
			if got := k.askAt("complete_request", code); !slices.Contains(got["matches"].([]any), any(want)) {
				t.Errorf("Tab in %q gave %v", code, got)
			}
		}
		for code, want := range map[string]string{
			"lab.^": "Package lab describes", "%%\nlab.Train(data, ^": "Train is a model", "%%\nmodel.Se^ed(1)": "another seed",
			"^": "found:false", "%%\n_, _ = 1^, 2": "found:false",
		} {
			if got := fmt.Sprint(k.askAt("inspect_request", code)); !strings.Contains(got, want) {
				t.Errorf("Shift+Tab in %q gave %s", code, got)
			}
		}
	})
	t.Run("a reset keeps the imports", func(*testing.T) {
		k.runAll("", "%reset")
		expect(k.runAll("", "%%\nlab.Trian()"), "error Line 2: undefined: lab.Trian; did you mean Train?")
	})
}
