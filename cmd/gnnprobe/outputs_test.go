package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gnnprobe/gnnprobe"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
)

// TestMain lets a test run this binary as the program, from a shell.
func TestMain(m *testing.M) {
	if os.Getenv("AS_GNNPROBE") != "" {
		main()
		return
	}
	m.Run()
}

// shell runs a line in which $0 is the program.
func shell(t *testing.T, line string) string {
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", line, fx.Must(os.Executable()))
	cmd.Env = append(os.Environ(), "AS_GNNPROBE=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func TestABadOutIsRefusedBeforeAnyWork(t *testing.T) {
	inScratch(t)
	const precious = "no command can read this"
	fx.Must(0, os.Mkdir("folder", 0o700))
	for _, name := range []string{"in.csv", "in", "n.ipynb"} {
		fx.Must(0, os.WriteFile(name, []byte(precious), 0o600))
	}
	fx.Must(0, os.Symlink("in.csv", "link.csv"))
	for line, cause := range map[string]string{
		"routenet simulate --simulate nsfnet:1,in.csv:1 --out in.csv":   "overwrite in.csv",
		"netxplain explain --topology x --traffic in.csv --out in.csv":  "overwrite in.csv",
		"netxplain train --simulate gbn:1 --routenet in --out ./in":     "overwrite in",
		"predict --data demo --weights x --flips link.csv --out in.csv": "overwrite link.csv",
		"attack --data demo --weights in --out in":                      "overwrite in",
		"report n.ipynb --out n.ipynb":                                  "overwrite",
		"explain --data demo --weights x --out x.jpg":                   "cannot be saved as .jpg: use .csv",
		"predict --data demo --weights x --out p.TSV":                   "use .npy or .csv",
		"attack --data demo --weights x --out flips.csv.gz":             "use .csv",
		"train --data x.npz --out w.pt":                                 "use .safetensors",
		"audit --data x.npz --out report.pdf":                           "use .html",
		"train --data x.npz --out folder":                               "it is a folder",
		"train --data x.npz --out in.csv/deeper/w.safetensors":          "not a directory",
		"train --data x.npz --out /proc/w.safetensors":                  "writing /proc/w.safetensors",
	} {
		fx.Fails(t, run(t.Context(), strings.Fields(line), io.Discard, io.Discard), cause)
	}
	if left := fx.Must(os.ReadDir(".")); len(left) != 5 || string(fx.Must(os.ReadFile("in.csv"))) != precious {
		t.Errorf("the folder now has %v", left)
	}
}

func TestOutputToAStreamIsAppended(t *testing.T) {
	inScratch(t)("train --data demo --epochs 1 --out w.safetensors")
	const attack = `"$0" attack --method dice --flips 3` + onModel
	for _, line := range []string{
		"echo earlier >log; " + attack + "--out /dev/stdout >>log",
		"(echo earlier; " + attack + "--out /dev/stdout) >log",
		"echo earlier >log; " + attack + "--out /dev/fd/3 3>>log >result; cat result >>log",
		"(echo earlier; " + attack + "--out /dev/stdout) | cat >log",
	} {
		got := shell(t, line+"; cat log")
		if !regexp.MustCompile(`^earlier\nsource,target,action\n(\d+,\d+,\w+\n){3}[a-z]+  +\w`).MatchString(got) {
			t.Errorf("%s wrote:\n%s", line, got)
		}
	}
}

func TestAStoreThatCannotBeWrittenCostsNoResult(t *testing.T) {
	inScratch(t)
	const train = `"$0" train --data demo --epochs 1 --hidden 64 --out /dev/stdout`
	for _, line := range []string{
		"touch file; " + store.Env + "=file " + train + " 2>warnings | wc -c",
		"trap '' XFSZ; ulimit -f 4; " + train + " 2>warnings | wc -c", // as on a disk that fills up
	} {
		size, warnings := strings.TrimSpace(shell(t, line)), string(fx.Must(os.ReadFile("warnings")))
		if len(size) < len("10000") || strings.Count(warnings, "warning: results are not being kept") != 1 {
			t.Errorf("%s wrote %s bytes, and said %q", line, size, warnings)
		}
	}
}

func TestProgressInAFileTakesAFewLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		report, finish := (&app{stderr: &log}).progress("Training")
		for second := range 3600 {
			time.Sleep(time.Second)
			report(second+1, 3600)
		}
		finish()
		if got := strings.Split(strings.TrimSpace(log.String()), "\n"); len(got) != 7 || got[6] != "Training: 60% after 36m27s" {
			t.Errorf("got %q", got)
		}
	})
}

func TestTheVersionIsTheChangelogsNewest(t *testing.T) {
	newest := regexp.MustCompile(`(?m)^## (\S+)`).FindSubmatch(fx.Must(os.ReadFile(fx.Path("CHANGELOG.md"))))[1]
	if got := shell(t, `"$0" --version`); string(newest) != gnnprobe.Version || !strings.HasPrefix(got, "gnnprobe "+string(newest)+" (source ") {
		t.Errorf("got %q, and the changelog has %s", got, newest)
	}
}
