// Command gnnprobe trains, explains and attacks graph neural networks, and sets
// up and runs notebooks. docs/commands.md describes it.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
)

type commands struct {
	commonFlags
	Version versionFlag `help:"Print the version."`

	Info     infoCommand    `cmd:"" help:"Count a graph's nodes, edges and classes."`
	Train    trainCommand   `cmd:"" help:"Train a model, and save its weights."`
	Predict  predictCommand `cmd:"" help:"Compute every node's logits."`
	Explain  explainCommand `cmd:"" help:"Find the edges that predictions rest on."`
	Attack   attackCommand  `cmd:"" help:"Find edits of the links that break a model."`
	Audit    auditCommand   `cmd:"" help:"Write one HTML page on how robust a model is."`
	Routenet struct {
		Simulate simulateCommand      `cmd:"" help:"Simulate delays, packet by packet."`
		Train    routenetTrainCommand `cmd:"" help:"Train RouteNet on samples' delays."`
		Eval     routenetEvalCommand  `cmd:"" help:"Score RouteNet against samples' delays."`
	} `cmd:"" help:"Predict the delays in a computer network."`
	Netxplain struct {
		Explain netxplainCommand      `cmd:"" help:"Give each (path, link) pair a weight."`
		Train   netxplainTrainCommand `cmd:"" help:"Train NetXplain for a RouteNet."`
		Eval    netxplainEvalCommand  `cmd:"" help:"Score NetXplain against the iterative explainer."`
	} `cmd:"" help:"Explain RouteNet's delays."`
	Report    reportCommand    `cmd:"" help:"Execute a notebook, and export it as one HTML page."`
	Notebooks notebooksCommand `cmd:"" help:"Write out the notebooks. Files that are already there are kept."`
	Doctor    doctorCommand    `cmd:"" help:"Check the backends, Jupyter, the data and the store."`
	Lab       labCommand       `cmd:"" help:"Open JupyterLab."`
	Kernel    struct {
		Install installCommand `cmd:"" help:"Register the Jupyter kernel, and a second one where there is a GPU."`
	} `cmd:"" help:"Set up Jupyter."`
	Store struct {
		List  listCommand  `cmd:"" help:"List the stored results."`
		Clear clearCommand `cmd:"" help:"Remove the stored results."`
	} `cmd:"" help:"Look after the results kept on disk."`
}

type commonFlags struct {
	Seed    int    `help:"Seed of everything random."`
	Backend string `env:"GNNPROBE_BACKEND" placeholder:"NAME" help:"go (the default), xla:cuda, xla:cpu, xla:/path/to/plugin.so or cuda."`
	NoCache bool   `help:"Neither read nor write the store."`
	JSON    bool   `name:"json" help:"Print one JSON object."`
}

// app is what a command runs in.
type app struct {
	commonFlags
	ctx            context.Context
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "gnnprobe:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var c commands
	parser := kong.Must(&c, kong.Name("gnnprobe"), kong.Writers(stdout, stderr), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"attacks": "search,prbcd,grbcd,pgd,minmax,meta,rewire,dice", "explainers": explainerNames},
		kong.Description("Explains graph neural networks, and finds the few edge edits that break them."))
	chosen, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w; see gnnprobe --help", err)
	}
	if err := checkOut(chosen); err != nil {
		return err
	}
	return chosen.Run(&app{c.commonFlags, ctx, stdout, stderr})
}

// lab opens the backend at once: a stored result must not hide that it is missing.
func (a *app) lab() (*lab.Lab, error) {
	config := lab.Config{Backend: a.Backend, Progress: a.progress, Warn: a.warn}
	if !a.NoCache {
		var err error
		if config.Store, err = store.Default(); err != nil {
			a.warn(err)
		}
	}
	l := lab.New(config)
	_, err := l.Job(0)
	return l, err
}

func (a *app) warn(err error) { fmt.Fprintln(a.stderr, "gnnprobe: warning:", err) }
