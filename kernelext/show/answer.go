package show

import (
	"context"
	"io"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/kernelext/answers"
	"github.com/gnnprobe/gnnprobe/kernelext/internal/cell"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
)

// Answer shows why some nodes are put in their classes: for each the class and the confidence,
// the top links for and against, the counterfactual, and how faithful that is. The default is
// the first two nodes that were explained. Save writes the figure.
func Answer(masks lab.Masks, nodes ...int) Shown {
	all := lab.Must(answers.Load(context.Background(), chosen(masks, nodes)))
	noteWarning(masks)
	f := answers.Figure(all...)
	shown := Grid(f.Columns, f.Charts...)
	for _, a := range all {
		for _, part := range a.Words() {
			if part.Table != nil {
				Table(answers.Tidy(*part.Table))
			} else {
				Text("%s", part.Text)
			}
		}
	}
	return shown
}

// Explorer shows a page in which any node that was explained can be looked up by its id.
// Save writes it as one HTML file. A notebook that is not trusted shows only a line that says so.
func Explorer(masks lab.Masks) Shown {
	ctx := context.Background()
	page := lab.Must(answers.Page(ctx, masks))
	const hint = "<p>If no explorer shows above, run this cell again, or trust the notebook.</p>"
	cell.HTML(lab.Must(page.Frame(ctx))+hint, "[explorer]")
	return savedAsPage(func(w io.Writer) error { return page.WriteHTML(ctx, w) })
}

func savedAsPage(write func(io.Writer) error) Shown {
	return Shown{func(path string) error {
		if err := atomicfile.Check(path, atomicfile.HTML...); err != nil {
			return err
		}
		return atomicfile.Write(path, write)
	}}
}
