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

// LabCommand returns the command that runs JupyterLab, with settings that make
// its HTML export readable. The user's own settings still apply.
func LabCommand(ctx context.Context, log io.Writer, args ...string) (*exec.Cmd, error) {
	data, err := jupyterData()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(data, "gnnprobe", "config")
	if err := atomicfile.WriteBytes(filepath.Join(dir, "jupyter_server_config.py"), serverConfig); err != nil {
		return nil, err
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
