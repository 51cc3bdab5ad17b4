package audit

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/attack"
)

// Report is an audit's findings.
type Report struct {
	Title string
	// Worst is the attack with the highest MCR or, where no target has a true label,
	// that changed the most classes. Its Verdict opens the report.
	Worst *attack.Result
	Parts []Part
}

// Part is one piece of a report. One of its fields is set.
type Part struct {
	Heading, Text string
	Table         *tidy.Table
	Figure        *figure.Figure
}

func (r *Report) heading(text string) { r.Parts = append(r.Parts, Part{Heading: text}) }

func (r *Report) table(t *tidy.Table, caption string) {
	r.Parts = append(r.Parts, Part{Table: t.Caption(caption)})
}

func (r *Report) say(format string, args ...any) {
	r.Parts = append(r.Parts, Part{Text: fmt.Sprintf(format, args...)})
}

func (r *Report) draw(columns int, charts ...figure.Chart) {
	r.Parts = append(r.Parts, Part{Figure: &figure.Figure{Charts: charts, Columns: columns}})
}

// WriteHTML writes the report as one page, which loads nothing else.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("").Funcs(template.FuncMap{
		"table": func(t *tidy.Table) template.HTML { return template.HTML(t.HTML()) }, // which escapes its text
		"draw":  draw,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}

// picture keeps a figure's footnote as text, since a page has letters that the figure's font lacks.
type picture struct {
	PNG      template.URL
	Footnote string
}

func draw(f *figure.Figure) (picture, error) {
	png, footnote, err := f.Picture()
	return picture{template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png)), footnote}, err
}

const pageTemplate = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 56em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em }
img { display: block; max-width: 100%; margin: 1em 0 }
div { overflow-x: auto }
th, td { padding: 0.2em 0.7em }
thead { border-bottom: 1px solid #888 }
</style>
<h1>{{.Title}}</h1>
{{range .Parts}}
{{- with .Heading}}<h2>{{.}}</h2>{{end}}
{{- with .Text}}<p>{{.}}</p>{{end}}
{{- with .Table}}<div>{{table .}}</div>{{end}}
{{- with .Figure}}{{with draw .}}<img alt="A figure, which the text above describes" src="{{.PNG}}">
{{- with .Footnote}}<p>{{.}}</p>{{end}}{{end}}{{end}}
{{end}}</html>
`
