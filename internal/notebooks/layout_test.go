package notebooks_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func TestEveryCellFitsOnAScreen(t *testing.T) {
	const mostLines, mostColumns = 35, 100
	paths := fx.Must(filepath.Glob(fx.Path("notebooks/*.ipynb")))
	if len(paths) == 0 {
		t.Fatal("there are no notebooks")
	}
	for _, path := range paths {
		var notebook struct {
			Cells []struct {
				Type   string `json:"cell_type"`
				Source []string
			}
		}
		fx.Must(0, json.Unmarshal(fx.Must(os.ReadFile(path)), &notebook))
		for i, cell := range notebook.Cells {
			if cell.Type != "code" {
				continue
			}
			if len(cell.Source) > mostLines {
				t.Errorf("%s: cell %d has %d lines", path, i, len(cell.Source))
			}
			for _, line := range cell.Source {
				shown := strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
				if utf8.RuneCountInString(shown) > mostColumns {
					t.Errorf("%s: cell %d has the long line %s", path, i, shown)
				}
			}
		}
	}
}
