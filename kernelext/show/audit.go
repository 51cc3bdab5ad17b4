package show

import (
	"context"

	"github.com/gnnprobe/gnnprobe/kernelext/audit"
	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
)

// Audit runs an audit and shows its report, which Save writes as one HTML page.
func Audit(a audit.Audit) Shown {
	report := lab.Must(a.Load(context.Background()))
	for _, part := range append([]audit.Part{{Heading: report.Title}}, report.Parts...) {
		switch {
		case part.Heading != "":
			cell.HTML("<h3>"+escape(part.Heading)+"</h3>", part.Heading)
		case part.Table != nil:
			Table(part.Table)
		case part.Figure != nil:
			Grid(part.Figure.Columns, part.Figure.Charts...)
		default:
			Text("%s", part.Text)
		}
	}
	return savedAsPage(report.WriteHTML)
}
