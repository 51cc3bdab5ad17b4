package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/kernelext/kernel"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

type doctorCommand struct{}

// finding is the state of one thing that gnnprobe uses.
type finding struct {
	Part   string `json:"part"`
	State  string `json:"state"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// A part that is missing is needed only for some uses, or is fetched when it is.
const fine, missing, broken = "ok", "missing", "broken"

// examine gives a part the state bad if err is not nil.
func examine(part, detail string, err error, bad, remedy string) finding {
	if err == nil {
		return finding{part, fine, detail, ""}
	}
	return finding{part, bad, strings.Join(strings.Fields(err.Error()), " "), remedy}
}

func (doctorCommand) Run(a *app) error {
	findings := slices.Concat(examineBackends(a), examineNotebooks(a.ctx), examineData(), []finding{examineStore()})
	if a.JSON {
		if err := json.NewEncoder(a.stdout).Encode(map[string]any{"findings": findings}); err != nil {
			return err
		}
	} else {
		out := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, f := range findings {
			if fmt.Fprintf(out, "%s\t%s\t%s\n", f.Part, f.State, f.Detail); f.Remedy != "" {
				fmt.Fprintf(out, "\t\t→ %s\n", f.Remedy)
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(findings, func(f finding) bool { return f.State == broken }) {
		return errors.New("something is broken")
	}
	return nil
}

func examineBackends(a *app) []finding {
	const aboutXLA = "XLA needs a build with a C compiler, and the plugin that \"gnnprobe kernel install\" fetches: see docs/backends.md"
	chosen := device.Resolve(a.Backend)
	err := tryBackend(chosen)
	findings := []finding{examine("backend", device.Describe(chosen), err, broken, "choose another with --backend or "+device.Env+". "+aboutXLA)}

	if err = nil; !device.SIMD {
		err = errors.New("this program was built without it, and is much slower")
	}
	findings = append(findings, examine("SIMD", "on", err, missing, `build it with "make install", or with GOEXPERIMENT=simd`))

	if !kernel.HasNVIDIAGPU(a.ctx) {
		return append(findings, finding{"GPU", missing, "nvidia-smi lists none", "nothing needs one; if there is one, install its driver"})
	}
	return append(findings, examine("GPU", device.XLACUDA+" works", tryBackend(device.XLACUDA), missing, aboutXLA))
}

// tryBackend computes something, since a GPU's backend can open and still lack a library.
func tryBackend(name string) error {
	d, err := device.Open(name)
	if err != nil {
		return err
	}
	return d.Check()
}

func examineNotebooks(ctx context.Context) []finding {
	version, err := kernel.GoVersion(ctx)
	findings := []finding{examine("Go", version, err, missing, "install it; only notebooks need it")}
	for _, use := range []struct {
		app     kernel.App
		command string
	}{{kernel.Nbconvert, "report"}, {kernel.Lab, "lab"}} {
		program, err := use.app.Find(ctx)
		findings = append(findings, examine("Jupyter, for "+use.command, program, err, missing,
			fmt.Sprintf(`"gnnprobe %s" installs a private one, with micromamba, conda or Python`, use.command)))
	}
	spec, err := kernel.Installed(kernel.Name)
	gopls, noGopls := spec.Gopls()
	const install = `run "gnnprobe kernel install"`
	return append(findings,
		examine("kernel", "cells use the source in "+spec.Source, err, missing, install),
		examine("completion", gopls, noGopls, missing, install))
}

func examineData() (findings []finding) {
	for _, name := range datasets.Downloaded() {
		dir, err := datasets.Loader{}.Check(name)
		state, remedy := broken, "delete that file"
		if errors.Is(err, fs.ErrNotExist) {
			state, remedy = missing, "it is downloaded on first use; or set "+datasets.Env+" to a folder that has it"
		}
		findings = append(findings, examine("data: "+name, dir, err, state, remedy))
	}
	return findings
}

func examineStore() finding {
	detail, err := describeStore()
	return examine("store", detail, err, broken, "set "+store.Env+" to a folder that can be written to, or use --no-cache")
}

func describeStore() (string, error) {
	s, err := store.Default()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return "", err
	}
	probe, err := os.MkdirTemp(s.Dir, "doctor")
	if err != nil {
		return "", err
	}
	entries, err := s.List()
	var bytes int64
	for _, entry := range entries {
		bytes += entry.Bytes
	}
	return fmt.Sprintf(`%d results, %d MB, in %s; "gnnprobe store clear" empties it`, len(entries), bytes>>20, s.Dir), errors.Join(err, os.Remove(probe))
}
