package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/notebooks"
	"github.com/gnnprobe/gnnprobe/kernelext/kernel"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

type installCommand struct {
	Source string `placeholder:"DIR" help:"The checkout that cells use. The default is the one you are in, or else this program's own source."`
}

func (c installCommand) Run(a *app) error {
	specs, err := kernel.Installer{Source: c.Source, Backend: a.Backend, Log: a.stderr}.Install(a.ctx)
	if err != nil {
		return err
	}
	var fields []field
	for _, s := range specs {
		fields = append(fields, field{s.Name, fmt.Sprintf("%s (backend %s, source %s)", s.Dir, s.Backend, s.Source)})
	}
	return a.print(fields...)
}

type notebooksCommand struct {
	Dir string `arg:"" default:"notebooks" help:"The folder that they go to."`
}

func (c notebooksCommand) Run(a *app) error {
	written, kept, err := notebooks.Write(c.Dir)
	if err != nil {
		return err
	}
	return a.print(field{"folder", c.Dir}, field{"written", strings.Join(written, ", ")}, field{"kept", strings.Join(kept, ", ")})
}

type reportCommand struct {
	Notebook string            `arg:"" type:"existingfile" help:"The notebook to execute."`
	Out      string            `required:"" placeholder:"FILE" help:"Where the HTML page goes."`
	Set      map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"Change the notebook's line NAME = ... for this run."`
	Save     string            `placeholder:"FILE" help:"Where the notebook goes, with its new outputs."`
}

func (c reportCommand) Run(a *app) error {
	if a.Seed != 0 {
		return errors.New("a notebook chooses its own seeds: change its knob with --set")
	}
	report := kernel.Report{Notebook: c.Notebook, HTML: c.Out, Executed: c.Save, Set: c.Set, Backend: device.Resolve(a.Backend), Log: a.stderr}
	if a.NoCache { // cells still need a store, to pass results to each other
		dir, err := os.MkdirTemp("", "gnnprobe")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		report.Env = []string{store.Env + "=" + dir}
	}
	if err := report.Write(a.ctx); err != nil {
		return err
	}
	return a.print(field{"report", c.Out})
}

type labCommand struct {
	Arguments []string `arg:"" optional:"" passthrough:"all" help:"Passed on to JupyterLab."`
}

func (c labCommand) Run(a *app) error {
	// Without a whole kernel, a notebook would open and no cell would run.
	if _, err := kernel.Installed(kernel.Name); err != nil {
		if _, err := (kernel.Installer{Backend: a.Backend, Log: a.stderr}).Install(a.ctx); err != nil {
			return err
		}
	}
	// JupyterLab gets the terminal's interrupt itself, and asks before it stops.
	cmd, err := kernel.LabCommand(context.WithoutCancel(a.ctx), a.stderr, c.Arguments...)
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, a.stdout, a.stderr
	return cmd.Run()
}

type listCommand struct{}

func (listCommand) Run(a *app) error {
	s, err := store.Default()
	if err != nil {
		return err
	}
	entries, err := s.List()
	if err != nil {
		return err
	}
	if a.JSON {
		return json.NewEncoder(a.stdout).Encode(map[string]any{"dir": s.Dir, "entries": append([]store.Entry{}, entries...)})
	}
	_, err = fmt.Fprintf(a.stdout, "%d results in %s\n%s\n", len(entries), s.Dir, store.Table(entries))
	return err
}

type clearCommand struct{}

func (clearCommand) Run(a *app) error {
	s, err := store.Default()
	if err != nil {
		return err
	}
	if err := s.Clear(); err != nil {
		return err
	}
	return a.print(field{"cleared", s.Dir})
}
