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

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// File is a graph of your own. Only Path is required. docs/formats.md has the
// formats, and the graph's Notes say how the files were understood.
type File struct {
	// Path is an edge list or an .npz file. Any file may be gzipped, as NAME.gz.
	Path string
	// NodeTable goes with an edge list. It has a row for each node: its id, its
	// label and its features.
	NodeTable string
	// FeatureFile is JSON that maps each id to the numbers of the features that
	// the node has. It takes the place of the node table's features.
	FeatureFile string
	// SplitFile is an .npz file with train_mask, val_mask and test_mask. It
	// takes the place of the graph's own split.
	SplitFile string

	// SourceColumn and TargetColumn default to source and target, or a pair like it.
	SourceColumn, TargetColumn string
	// IDColumn defaults to id, and LabelColumn to label. In an .npz file they
	// name arrays, and the default ids are the nodes' numbers.
	IDColumn, LabelColumn string
	// FeatureColumns defaults to the node table's other columns of numbers,
	// less IgnoreColumns.
	FeatureColumns, IgnoreColumns []string
	// Unlabelled is the label of a node whose class is unknown, besides an empty
	// one. The default is NaN, NA, N/A, null and ?, and -1 among 0, 1, 2 and so on.
	Unlabelled string
	// Verbatim takes ids and labels as they are written, where by default a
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
	file    File
	content map[string][]byte // by path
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
		data, err := readBounded(*path)
		if err != nil {
			return nil, fmt.Errorf("datasets: %w", err)
		}
		s.content[*path] = data
	}
	return s, nil
}

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := table.ReadAll(file)
	if errors.Is(err, table.ErrTooLarge) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return data, err
}

// Checksum returns a SHA-256 of the files' names and content, and of the
// options. Their folders do not count.
func (s *Snapshot) Checksum() string {
	f := s.file
	for _, path := range f.paths() {
		*path = fmt.Sprintf("%s %x", filepath.Base(*path), sha256.Sum256(s.content[*path]))
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", f)))
}

// Graph builds the graph.
func (s *Snapshot) Graph(ctx context.Context) (*graphs.Graph, error) {
	d := &draft{File: s.file}
	d.Name = filepath.Base(d.Path)
	readGraph, err := d.chooseReader()
	if err != nil {
		return nil, fmt.Errorf("datasets: %s: %w", d.Path, err)
	}
	for _, step := range []struct {
		path string
		read func([]byte) error
	}{
		{d.NodeTable, d.readNodeTable}, {d.Path, readGraph}, {d.FeatureFile, d.readFeatureLists}, {d.SplitFile, d.readSplitFile},
	} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step.path == "" {
			continue
		}
		data, err := unzipped(step.path, s.content[step.path])
		if err == nil {
			err = step.read(data)
		}
		if err != nil {
			return nil, fmt.Errorf("datasets: %s: %w", step.path, err)
		}
	}
	if err := d.checkUnlinkedRows(); err != nil {
		return nil, fmt.Errorf("datasets: %s: %w", d.NodeTable, err)
	}
	return d.finish()
}

// otherFormats are refused by name, since some would pass for an edge list.
var otherFormats = strings.Fields(".gml .graphml .gexf .mtx .net .dot .gv .adjlist .sif .json .xml .xlsx .xls .ods " +
	".parquet .mat .npy .pt .pth .pkl .pickle .safetensors .zip .tar .tgz .bz2 .xz .zst")

// formatOf returns a path's extension, without any .gz.
func formatOf(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

func (d *draft) chooseReader() (func([]byte) error, error) {
	choosesFeatures := len(d.FeatureColumns)+len(d.IgnoreColumns) > 0
	switch format := formatOf(d.Path); {
	case slices.Contains(otherFormats, format):
		return nil, fmt.Errorf("the %s format is not supported: save the graph as an edge list, or as .npz", strings.ToUpper(format[1:]))
	case (d.SourceColumn == "") != (d.TargetColumn == ""):
		return nil, errors.New("name both the source and the target column, or neither")
	case choosesFeatures && d.FeatureFile != "":
		return nil, errors.New("the features come from a feature file or from columns, not both")
	case format == ".npz" && (d.NodeTable+d.SourceColumn+d.Unlabelled != "" || choosesFeatures):
		return nil, errors.New("a node table, and the options for one, go with an edge list, not with .npz")
	case format == ".npz":
		return d.readNPZ, nil
	case d.NodeTable == "" && (d.IDColumn+d.LabelColumn+d.Unlabelled != "" || choosesFeatures):
		return nil, errors.New("the options for ids, labels and features need a node table")
	}
	return d.readEdgeList, nil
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
