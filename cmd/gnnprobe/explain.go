package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/gnnprobe/gnnprobe/internal/atomicfile"
	"github.com/gnnprobe/gnnprobe/kernelext/answers"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

type explainCommand struct {
	modelFlags
	explainerFlags
	Targets *string `placeholder:"3,7,100-200" help:"The nodes to explain. The default is all. Up to 10 get an answer in words."`
	Out     string  `placeholder:"FILE" help:"The masks as .csv or .npz, a picture as .png, .svg or .pdf, or a page to look nodes up in as .html."`
}

var pictureEndings = []string{".png", ".svg", ".pdf"}

func (c explainCommand) Run(a *app) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	model, b, err := c.load(a)
	if err != nil {
		return err
	}
	g := b.Graph()
	targets, err := parseNodes("--targets", c.Targets, g)
	if err != nil {
		return err
	}
	if err := c.checkFormat(g, targets); err != nil {
		return err
	}
	step := lab.Explain(model, c.explainer(), targets...)
	masks, err := step.Load(a.ctx)
	if err != nil {
		return err
	}
	if err := save(c.Out, func(w io.Writer) error { return c.write(a, w, step, masks, g) }); err != nil {
		return err
	}
	var few []answers.Answer
	if len(masks.Nodes) <= answers.Few && !isNPZ(c.Out) { // arrays are for a program, which should not wait for words
		if few, err = answers.Load(a.ctx, step); err != nil {
			return err
		}
	}
	return a.printExplained(b, masks, few)
}

// checkFormat refuses an --out whose format cannot hold the result.
func (c explainCommand) checkFormat(g *graphs.Graph, targets []int) error {
	nodes := len(targets)
	if targets == nil {
		nodes = g.NumNodes()
	}
	if endsIn(c.Out, pictureEndings...) && nodes > answers.Few {
		return fmt.Errorf("a picture shows %d nodes at most, not %d: choose them with --targets, or let --out end in .html for a page of all",
			answers.Few, nodes)
	}
	return c.checkArrays(c.Out, g)
}

func (c explainCommand) write(a *app, w io.Writer, step lab.Masks, masks *explain.Masks, g *graphs.Graph) error {
	switch {
	case isNPZ(c.Out):
		p, err := step.Model().LoadPrediction(a.ctx)
		if err != nil {
			return err
		}
		return writeMaskArrays(w, masks, g, p)
	case endsIn(c.Out, atomicfile.HTML...):
		page, err := answers.Page(a.ctx, step)
		if err != nil {
			return err
		}
		return page.WriteHTML(a.ctx, w)
	case endsIn(c.Out, pictureEndings...):
		few, err := answers.Load(a.ctx, step)
		if err != nil {
			return err
		}
		return answers.Figure(few...).Encode(w, ending(c.Out)[1:])
	}
	return masks.WriteCSV(w, g)
}

func (a *app) printExplained(b *gnn.Binding, masks *explain.Masks, few []answers.Answer) error {
	g := b.Graph()
	summary := []field{
		{"data", g.Name()}, describe(b), {"method", masks.Method}, {"nodes", len(masks.Nodes)},
		{"weights", masks.NumWeights()}, {"important_nodes", len(masks.Important())},
	}
	err := a.print(slices.Concat(summary, searchFields(masks, g), shareFields(masks, g), []field{
		{"warning", masks.Warning}, {"seed", a.Seed}, {"backend", masks.Backend}, {"answers", jsonOnly{namer{g}.answers(few)}},
	})...)
	for i := 0; i < len(few) && err == nil && !a.JSON; i++ {
		_, err = fmt.Fprintf(a.stdout, "\n%s\n", few[i])
	}
	return err
}
