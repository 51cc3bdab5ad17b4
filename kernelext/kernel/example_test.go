package kernel_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gnnprobe/gnnprobe/kernelext/kernel"
)

// A knob that the notebook lacks is refused before anything runs.
func ExampleReport_Write() {
	dir, _ := os.MkdirTemp("", "report")
	defer os.RemoveAll(dir)
	report := kernel.Report{
		Notebook: "../../notebooks/quickstart.ipynb", HTML: filepath.Join(dir, "report.html"), Set: map[string]string{"data set": "cora"},
	}
	fmt.Println(report.Write(context.Background()))
	// Output: kernel: ../../notebooks/quickstart.ipynb: no cell has a line "data set = ..." to change
}
