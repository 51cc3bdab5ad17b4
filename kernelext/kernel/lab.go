package kernel

import (
	"context"
	_ "embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
)

//go:embed jupyter_server_config.py
var serverConfig []byte

// patientCompleter replaces JupyterLab's limit of one second, after which it drops
// a completion. The first one, for which gopls reads the library, takes longer.
const patientCompleter = `{"@jupyterlab/completer-extension:manager": {"providerTimeout": 60000}}`

// LabCommand returns the command that runs JupyterLab, with settings that make
// its HTML export readable and let it wait for completions.
// The user's own settings still apply.
func LabCommand(ctx context.Context, log io.Writer, args ...string) (*exec.Cmd, error) {
	data, err := jupyterData()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(data, "gnnprobe", "config")
	for name, content := range map[string][]byte{
		"jupyter_server_config.py":                 serverConfig,
		"labconfig/default_setting_overrides.json": []byte(patientCompleter),
	} {
		if err := atomicfile.WriteBytes(filepath.Join(dir, name), content); err != nil {
			return nil, err
		}
	}
	cmd, err := Lab.Command(ctx, log, args...)
	if err != nil {
		return nil, err
	}
	const variable = "JUPYTER_CONFIG_PATH"
	path := append(filepath.SplitList(os.Getenv(variable)), dir)
	cmd.Env = append(cmd.Env, variable+"="+strings.Join(path, string(filepath.ListSeparator)))
	return cmd, nil
}
