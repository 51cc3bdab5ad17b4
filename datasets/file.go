package datasets

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// File is a graph of your own. Only Path is required. docs/formats.md has the
// formats, and the graph's Notes say how the files were understood. Files that
// could be read in two ways are an error, which names the field for each way.
type File struct {
	// Path is an edge list, or an .npz, GraphML or GML file. Any file may be
	// gzipped, as NAME.gz.
	Path string
	// NodeTable goes with an edge list. It has a row for each node: its id, its
	// label and its features.
	NodeTable string
	// FeatureFile takes the place of the graph's own features. It is a table of
	// ids and features, or JSON that maps each id to the numbers of its features.
	FeatureFile string
	// SplitFile takes the place of the graph's own split. It is an .npz or JSON
	// file with a mask or a list of nodes for each part.
	SplitFile string
	// SplitBy says what SplitFile lists: "number" for the graph's node numbers,
	// "component" for those of its largest component, or "id".
	SplitBy string
	// Encoding is that of the text files, such as "windows-1252". The default is UTF-8.
	Encoding string

	// SourceColumn and TargetColumn default to source and target, or a pair like it.
	SourceColumn, TargetColumn string
	// Directed, Weighted and Uncleaned are those of graphs.Reading. By default every
	// link is mirrored, repeats and self-loops are dropped, and weights are ignored.
	// A model reads the graph as it was trained on it, and needs none of them.
	Directed, Weighted, Uncleaned bool
	// WeightColumn has the links' weights, and implies Weighted. The default is weight.
	WeightColumn string
	// EdgeAttributes names the columns that are the links' attributes. The default
	// is none. In an .npz file both fields name arrays, such as edge_attr.
	EdgeAttributes []string

	// IDColumn defaults to id, and LabelColumn to label. In an .npz file they
	// name arrays, and the default ids are the nodes' numbers.
	IDColumn, LabelColumn string
	// FeatureColumns defaults to the other columns of numbers or of categories,
	// less IgnoreColumns.
	FeatureColumns, IgnoreColumns []string
	// FillMissing is "zero" or "mean": what stands for a number that a feature
	// column lacks. By default that is an error.
	FillMissing string
	// Unlabelled is the label of a node whose class is unknown, besides an empty
	// one. The default is NaN, NA, N/A, null and ?, and -1 among 0, 1, 2 and so on.
	Unlabelled string
	// DropUnknownIDs drops the links that name an id that NodeTable lacks.
	DropUnknownIDs bool
	// Verbatim takes rows, ids and labels as they are written, where by default a
	// likely slip is an error: red beside Red, or a row of totals.
	Verbatim bool
	// SplitSeed draws the split of a graph that has none.
	SplitSeed uint64
}

// Load reads the files and builds their graph, in time linear in their size.
func (f File) Load(ctx context.Context) (*graphs.Graph, error) {
	s, err := f.Snapshot()
	if err != nil {
		return nil, err
	}
	return s.Graph(ctx)
}

// Snapshot is a File with the bytes that it had at one time, so that its
// checksum and its graph cannot disagree.
type Snapshot struct {
	file  File
	files map[string][]byte // by path
}

func (f *File) paths() []*string {
	return []*string{&f.Path, &f.NodeTable, &f.FeatureFile, &f.SplitFile}
}

// Snapshot reads the files into memory.
func (f File) Snapshot() (*Snapshot, error) {
	if f.Path == "" {
		return nil, errors.New("datasets: a File needs a Path")
	}
	s := &Snapshot{f, map[string][]byte{}}
	for _, path := range f.paths() {
		if *path == "" {
			continue
		}
		file, err := os.Open(*path)
		if err != nil {
			return nil, fmt.Errorf("datasets: %w", err)
		}
		defer file.Close()
		if s.files[*path], err = table.ReadAll(file); err != nil {
			return nil, fmt.Errorf("datasets: %s: %w", *path, err)
		}
	}
	return s, nil
}

// Checksum returns a SHA-256 of the files' names and content, and of the
// options. Their folders do not count.
func (s *Snapshot) Checksum() string {
	f := s.file
	for _, path := range f.paths() {
		*path = fmt.Sprintf("%s %x", filepath.Base(*path), sha256.Sum256(s.files[*path]))
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", f)))
}

// Graph builds the graph.
func (s *Snapshot) Graph(ctx context.Context) (*graphs.Graph, error) {
	d := &draft{File: s.file, snapshot: s}
	d.Name = filepath.Base(d.Path)
	if err := d.checkOptions(); err != nil {
		return nil, fmt.Errorf("datasets: %s: %w", d.Path, err)
	}
	for _, step := range []struct {
		path string
		read func([]byte) error
	}{
		{d.NodeTable, d.asText(d.readNodeTable)},
		{d.Path, d.readGraph},
		{d.FeatureFile, d.asText(d.readFeatureFile)},
		{d.SplitFile, d.readSplitFile},
	} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step.path == "" {
			continue
		}
		data, err := s.content(step.path)
		if err == nil {
			err = step.read(data)
		}
		if err != nil {
			return nil, fmt.Errorf("datasets: %s: %w", step.path, err)
		}
	}
	if err := d.checkNodesAgainstLinks(); err != nil {
		return nil, fmt.Errorf("datasets: %s: %w", d.NodeTable, err)
	}
	g, err := d.finish()
	if err != nil {
		return nil, err
	}
	return g.ReadWith(d.File.Reading(), graphs.Columns{Weight: d.WeightColumn, Attributes: d.EdgeAttributes})
}

// Reading returns the reading that f's options ask for.
func (f File) Reading() graphs.Reading {
	return graphs.Reading{
		Directed: f.Directed, Weighted: f.Weighted || f.WeightColumn != "",
		Attributed: len(f.EdgeAttributes) > 0, Uncleaned: f.Uncleaned,
	}.WithDefaults()
}

// content returns one of the files, unzipped.
func (s *Snapshot) content(path string) ([]byte, error) { return unzipped(path, s.files[path]) }

// withGraphText passes the text of File.Path to read.
func (s *Snapshot) withGraphText(read func(text string) error) error {
	data, err := s.content(s.file.Path)
	if err != nil {
		return err
	}
	return s.file.asText(read)(data)
}

// otherFormats are refused by name, since some would pass for an edge list.
var otherFormats = strings.Fields(".gexf .mtx .net .dot .gv .adjlist .sif .json .xml .xlsx .xls .ods " +
	".parquet .mat .npy .pt .pth .pkl .pickle .safetensors .zip .tar .tgz .bz2 .xz .zst")

// formatOf returns a path's extension, without any .gz.
func formatOf(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

func (d *draft) readGraph(data []byte) error {
	switch formatOf(d.Path) {
	case ".npz":
		return d.readNPZ(data)
	case ".graphml":
		return d.asText(d.readGraphML)(data)
	case ".gml":
		return d.asText(d.readGML)(data)
	}
	return d.asText(d.readEdgeList)(data)
}

// checkOptions refuses an option that the files would leave unused.
func (f File) checkOptions() error {
	format := formatOf(f.Path)
	hasAttributes := f.NodeTable != "" || format == ".graphml" || format == ".gml"
	isEdgeList := !slices.Contains([]string{".npz", ".graphml", ".gml"}, format)
	switch {
	case slices.Contains(otherFormats, format):
		return unsupported(strings.ToUpper(format[1:]))
	case (f.SourceColumn == "") != (f.TargetColumn == ""):
		return errors.New("give both File.SourceColumn and File.TargetColumn, or neither")
	case !isEdgeList && f.NodeTable+f.SourceColumn != "":
		return fmt.Errorf("File.NodeTable and File.SourceColumn go with an edge list, not with %s", format)
	case !hasAttributes && (f.Unlabelled != "" || isEdgeList && f.IDColumn+f.LabelColumn != ""),
		!hasAttributes && f.FeatureFile == "" && f.choosesFeatures(),
		f.NodeTable == "" && f.DropUnknownIDs:
		return errors.New("the options for ids, labels and features need a node table")
	case !slices.Contains([]string{"", "zero", "mean"}, f.FillMissing):
		return fmt.Errorf("File.FillMissing is zero or mean, not %q", f.FillMissing)
	case f.SplitBy != "" && (f.SplitFile == "" || !slices.Contains([]string{"number", "component", "id"}, f.SplitBy)):
		return errors.New("File.SplitBy is number, component or id, and needs File.SplitFile")
	}
	return nil
}

func (f File) choosesFeatures() bool {
	return len(f.FeatureColumns)+len(f.IgnoreColumns) > 0 || f.FillMissing != ""
}

func unsupported(format string) error {
	return fmt.Errorf("the %s format is not supported: save the graph as an edge list, GraphML or .npz", format)
}

// asText makes a reader of text into one of bytes.
func (f File) asText(read func(string) error) func([]byte) error {
	return func(data []byte) (err error) {
		from := encoding.Nop
		if f.Encoding != "" {
			if from, err = htmlindex.Get(f.Encoding); err != nil {
				return fmt.Errorf("File.Encoding is a name such as windows-1252, not %q", f.Encoding)
			}
		}
		text, err := table.Decode(data, from)
		if err != nil {
			return fmt.Errorf("%w, or name its encoding, as in File.Encoding windows-1252", err)
		}
		return read(text)
	}
}

// unzipped measures a gzipped file before it makes room for it.
func unzipped(path string, data []byte) ([]byte, error) {
	if !strings.EqualFold(filepath.Ext(path), ".gz") {
		return data, nil
	}
	expand := func(to io.Writer) (int64, error) {
		r, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return 0, err
		}
		return io.Copy(to, io.LimitReader(r, int64(mostExpanded(len(data)))+1))
	}
	size, err := expand(io.Discard)
	if err != nil {
		return nil, fmt.Errorf("the gzip file is damaged: %w", err)
	}
	if err := checkExpansion(len(data), uint64(size)); err != nil {
		return nil, err
	}
	text := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = expand(text)
	return text.Bytes(), err
}

// mostExpanded returns the most bytes that a compressed file may expand to.
// Real tables shrink up to 150 times, and a run of one byte 1,000 times.
func mostExpanded(compressed int) int { return min(table.MaxBytes, max(256<<20, 500*compressed)) }

func checkExpansion(compressed int, expanded uint64) error {
	if most := mostExpanded(compressed); expanded > uint64(most) {
		return fmt.Errorf("it expands to over %d MB, the limit for a compressed file of %d bytes", most>>20, compressed)
	}
	return nil
}
