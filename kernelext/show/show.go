// Package show puts tables and figures into a notebook cell's output. Outside a
// notebook it prints text. A failure panics, so that the cell fails too.
package show

import (
	"fmt"
	"html"
	"io"
	"path/filepath"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// Shown is a table or a figure that has been shown.
type Shown struct{ save func(path string) error }

// Save writes it in the format of path's extension: .svg, .png or .pdf for a
// figure, and .csv, .md, .tex or .html for a table.
func (s Shown) Save(path string) Shown {
	cell.Must(s.save(path))
	return s
}

// Text shows a line, formatted as by fmt.Sprintf. It is never read as markup.
func Text(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	cell.HTML("<p>"+escape(text)+"</p>", text)
}

// escape also keeps Jupyter from reading text between dollar signs as TeX.
func escape(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "$", "<span>$</span>")
}

// Table shows a table.
func Table(t *tidy.Table) Shown {
	cell.HTML(t.HTML(), t.String())
	return Shown{func(path string) error {
		return atomicfile.Write(path, func(w io.Writer) error {
			extension := strings.ToLower(filepath.Ext(path))
			if extension == ".csv" {
				return t.WriteCSV(w)
			}
			render, known := map[string]func() string{".md": t.Markdown, ".tex": t.LaTeX, ".html": t.HTML}[extension]
			if !known {
				return fmt.Errorf("show: cannot save a table as %q: use .csv, .md, .tex or .html", extension)
			}
			_, err := io.WriteString(w, render())
			return err
		})
	}}
}

// Figure shows charts side by side, three to a row.
func Figure(charts ...figure.Chart) Shown { return Grid(0, charts...) }

// Grid is Figure with a number of columns.
func Grid(columns int, charts ...figure.Chart) Shown {
	f := figure.Figure{Charts: charts, Columns: columns}
	picture, footnote, err := f.Picture()
	cell.Must(err)
	cell.PNG(picture, "[figure]")
	if footnote != "" {
		Text("In the figure: %s.", footnote)
	}
	return Shown{f.Save}
}

// Progress returns a progress bar for a loop of your own, which finish removes.
func Progress(label string) (report func(done, total int), finish func()) {
	return cell.Progress(label)
}
