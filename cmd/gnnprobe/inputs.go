package main

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"

	"github.com/gnnprobe/gnnprobe/datasets"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

type dataFlags struct {
	Data             string `required:"" placeholder:"NAME|FILE" help:"cora, citeseer, pubmed, a synthetic graph (demo, ba-shapes, ba-community, tree-cycles, tree-grid), an edge list, or an .npz, GraphML or GML file."`
	LargestComponent bool   `help:"Keep only the largest connected component."`
	readingFlags     `group:"How the links are read. A weight file records this, and then needs none of these flags"`
	fileFlags        `group:"A graph of your own"`
}

type fileFlags struct {
	NodeTable      string   `placeholder:"FILE" help:"A table with each node's id, label and features."`
	FeatureFile    string   `placeholder:"FILE" help:"A table with each node's id and features, or JSON that maps each id to the numbers of its features."`
	SplitFile      string   `placeholder:"FILE" help:"An .npz or JSON file with train_mask, val_mask and test_mask, or idx_train, idx_val and idx_test."`
	SplitBy        string   `placeholder:"number|component|id" help:"What the split file lists: the graph's node numbers, its largest component's, or ids."`
	Encoding       string   `placeholder:"NAME" help:"The text files' encoding, such as windows-1252. The default is UTF-8."`
	SourceColumn   string   `placeholder:"NAME" help:"The default is source, or a name like it."`
	TargetColumn   string   `placeholder:"NAME" help:"The default is target, or a name like it."`
	IDColumn       string   `placeholder:"NAME" help:"The default is id."`
	LabelColumn    string   `placeholder:"NAME" help:"The default is label."`
	FeatureColumns []string `placeholder:"NAME" help:"The default is every other column of numbers or categories."`
	IgnoreColumns  []string `placeholder:"NAME" help:"Columns that are not features."`
	Unlabelled     string   `placeholder:"TEXT" help:"The label of a node whose class is unknown, besides an empty one."`
	FillMissing    string   `placeholder:"zero|mean" help:"What stands for a number that a feature column lacks."`
	DropUnknownIDs bool     `name:"drop-unknown-ids" help:"Drop the links that name an id that the node table lacks."`
	Verbatim       bool     `help:"Take rows, ids and labels as written, even red beside Red."`
	SplitSeed      uint64   `placeholder:"0" help:"Draws the split of a graph that has none. --seed does not change it."`
}

// load says on standard error how a file was read.
func (f dataFlags) load(a *app) (lab.Data, *graphs.Graph, error) {
	data, g, err := f.loadQuietly(a)
	if err == nil {
		a.sayHowRead(g, advice(g)...)
	}
	return data, g, err
}

func (f dataFlags) loadQuietly(a *app) (data lab.Data, _ *graphs.Graph, _ error) {
	l, err := a.lab()
	if err != nil {
		return data, nil, err
	}
	_, unknown := datasets.Canonical(f.Data)
	_, missing := os.Stat(f.Data)
	switch {
	case unknown != nil && missing != nil && !strings.ContainsAny(f.Data, "./"):
		return data, nil, fmt.Errorf("%w, or a file", unknown)
	case unknown != nil:
		data = l.File(f.file())
	case !reflect.ValueOf(f.fileFlags).IsZero() || f.WeightColumn != "" || f.EdgeAttributes != nil:
		return data, nil, fmt.Errorf("%s is a built-in data set, and takes no options for files: write ./%[1]s for a file of that name", f.Data)
	case f.Weighted:
		return data, nil, fmt.Errorf("%s has no weights: leave out --weighted", f.Data)
	case f.Directed || f.Uncleaned:
		data = l.Dataset(f.Data).ReadAs(f.file().Reading())
	default:
		data = l.Dataset(f.Data)
	}
	if f.LargestComponent {
		data = data.LargestComponent()
	}
	g, err := data.Load(a.ctx)
	return data, g, namingFlags(err)
}

var (
	fileField = regexp.MustCompile(`\bFile\.(IDs?|[A-Z][a-z]+)+\b`)
	fieldWord = regexp.MustCompile(`IDs?|[A-Z][a-z]+`)
)

// namingFlags turns the fields that an error names, such as File.IDColumn, into their flags.
func namingFlags(err error) error {
	if err == nil || !fileField.MatchString(err.Error()) {
		return err
	}
	return errors.New(withFlags(err.Error()))
}

func withFlags(text string) string {
	return fileField.ReplaceAllStringFunc(text, func(field string) string {
		words := fieldWord.FindAllString(strings.TrimPrefix(field, "File."), -1)
		return "--" + strings.ToLower(strings.Join(words, "-"))
	})
}

func (f dataFlags) file() datasets.File {
	return datasets.File{
		Path: f.Data, NodeTable: f.NodeTable, FeatureFile: f.FeatureFile, SplitFile: f.SplitFile,
		SourceColumn: f.SourceColumn, TargetColumn: f.TargetColumn, IDColumn: f.IDColumn, LabelColumn: f.LabelColumn,
		FeatureColumns: f.FeatureColumns, IgnoreColumns: f.IgnoreColumns, FillMissing: f.FillMissing,
		Unlabelled: f.Unlabelled, DropUnknownIDs: f.DropUnknownIDs, Verbatim: f.Verbatim,
		SplitBy: f.SplitBy, SplitSeed: f.SplitSeed, Encoding: f.Encoding,
		Directed: f.Directed, Weighted: f.Weighted, Uncleaned: f.Uncleaned,
		WeightColumn: f.WeightColumn, EdgeAttributes: f.EdgeAttributes,
	}
}
