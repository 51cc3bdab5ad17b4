package datasets

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// edgeColumns are an edge list's other columns, the edges' keys in GraphML or GML,
// or the other arrays of an .npz file. They implement graphs.Spare.
type edgeColumns struct {
	*Snapshot
	kind  string // "column" or "array"
	names []string
	// weight is the one of names that has the weights unless another is named, or "".
	weight string
	// hasWeights is set if Data.Weights can be used as it is.
	hasWeights bool
	// read parses the file again for some of names, with a row for each link.
	read func(names []string) (*frame, error)
	// matrix is the one of names that is PyG's edge_attr, and readMatrix returns its columns.
	matrix     string
	readMatrix func() ([][]float32, error)
}

// offer lets the graph read the columns once a model or an option names them.
func (d *draft) offer(c edgeColumns) {
	if c.Snapshot = d.snapshot; len(c.names) > 0 {
		d.Spare = &c
	}
}

func (c *edgeColumns) fail(format string, args ...any) error {
	return fmt.Errorf("datasets: %s: %w", c.file.Path, fmt.Errorf(format, args...))
}

// find returns the column of that name. For a name such as kind=friend it returns
// the column kind, and the word friend.
func (c *edgeColumns) find(name string) (column, word string) {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '=') {
		if i := table.Find(c.names, name[:end]); i >= 0 {
			return c.names[i], strings.TrimPrefix(name[end:], "=")
		}
	}
	return "", ""
}

func (c *edgeColumns) Has(name string) bool {
	column, _ := c.find(name)
	return column != ""
}

func (c *edgeColumns) Weights(name string) ([]float32, error) {
	if name == "" && c.hasWeights {
		return nil, nil
	}
	i := table.Find(c.names, cmp.Or(name, c.weight))
	if name == "" && c.weight == "" || i < 0 {
		return nil, c.fail("there is no %s %q for the links' weights: give File.WeightColumn one of %s",
			c.kind, cmp.Or(name, "weight"), listed(c.names))
	}
	f, err := c.read(c.names[i : i+1])
	if err != nil {
		return nil, c.fail("%w", err)
	}
	var marks table.Marks
	weights, err := f.numbers(f.columns[0], &marks)
	if err := cmp.Or(err, marks.Check(f.separator)); err != nil {
		return nil, c.fail("%w", err)
	}
	return weights, nil
}

func (c *edgeColumns) Attributes(wanted []string) (names []string, values [][]float32, err error) {
	var columns []string
	for _, name := range wanted {
		column, _ := c.find(name)
		if column == "" {
			return nil, nil, c.fail("there is no %s for the edge attribute %q: give File.EdgeAttributes some of %s",
				c.kind, name, listed(c.names))
		}
		columns = append(columns, column)
	}
	switch {
	case wanted == nil && c.matrix == "":
		err = fmt.Errorf("the links need attributes: give File.EdgeAttributes, in order, some of %s", listed(c.names))
	case wanted == nil || slices.Equal(columns, []string{c.matrix}):
		values, err = c.readMatrix()
	default:
		names, values, err = c.readAttributes(wanted, distinct(columns))
	}
	if err != nil {
		return nil, nil, c.fail("%w", err)
	}
	return names, values, nil
}

// readAttributes makes one attribute of a column of numbers. A column of words
// gives one of 0 and 1 for each word, in ascending order.
func (c *edgeColumns) readAttributes(wanted, columns []string) (names []string, values [][]float32, _ error) {
	f, err := c.read(columns)
	if err != nil {
		return nil, nil, err
	}
	var marks table.Marks
	seen := map[[2]string]bool{}
	_, _, caseCounts := table.Alike(wanted) // a model that knows both Kin and kin
	for _, name := range wanted {
		column, word := c.find(name)
		from, words := f.columns[slices.Index(columns, column)], []string{word}
		if seen[[2]string{column, word}] || seen[[2]string{column}] {
			return nil, nil, fmt.Errorf("File.EdgeAttributes names the %s %q twice", c.kind, column)
		}
		seen[[2]string{column, word}], name = true, strings.TrimSuffix(name, "="+word)
		if word == "" && isMostlyNumbers(from) {
			numbers, err := f.numbers(from, &marks)
			if err != nil {
				return nil, nil, err
			}
			names, values = append(names, name), append(values, numbers)
			continue
		}
		if word == "" {
			if words, err = c.wordsOf(from); err != nil {
				return nil, nil, err
			}
		}
		for _, word := range words {
			names, values = append(names, name+"="+word), append(values, from.indicator(word, caseCounts || c.file.Verbatim))
		}
	}
	return names, values, marks.Check(f.separator)
}

// wordsOf returns the different words of a column, in ascending order.
func (c *edgeColumns) wordsOf(from *column) ([]string, error) {
	words := slices.DeleteFunc(distinct(from.cells()), func(word string) bool { return word == "" })
	if len(words) == 0 || len(words) > maxCategories {
		return nil, fmt.Errorf("%q has %d different words, but an edge attribute has numbers, or 1 to %d words",
			from.name, len(words), maxCategories)
	}
	if i, j, found := table.Alike(words); found && !c.file.Verbatim {
		return nil, c.file.doubt("%q has both %q and %q: mend one", from.name, words[i], words[j])
	}
	return words, nil
}

func (c *edgeColumns) Notes(r graphs.Reading, used graphs.Columns) (notes []string) {
	ignored := slices.Clone(c.names)
	take := func(text string, names ...string) {
		for _, name := range names {
			column, _ := c.find(name)
			ignored = slices.DeleteFunc(ignored, func(other string) bool { return other == column })
		}
		notes = append(notes, text+listed(names))
	}
	if weight := cmp.Or(used.Weight, c.weight); r.Weighted && weight != "" {
		take("the weights are in ", weight)
	}
	if used.Attributes != nil {
		take("the edge attributes are ", used.Attributes...)
	} else if r.Attributed {
		take("the edge attributes are in ", c.matrix)
	}
	if len(ignored) > 0 {
		file := filepath.Base(c.file.Path)
		notes = append(notes, fmt.Sprintf("these %ss of %s are ignored: %s", c.kind, file, listed(ignored)))
	}
	return notes
}

// numbers reads a column that has a number for each link.
func (f *frame) numbers(c *column, marks *table.Marks) ([]float32, error) {
	numbers := make([]float32, len(c.ends))
	for row := range numbers {
		place, line := "edge", row
		if f.lines != nil {
			place, line = "line", f.lines[row]
		}
		x, ok := parseCell(c.cell(row))
		if !ok {
			return nil, fmt.Errorf("%s %d: %q in %q is not a finite number", place, line, c.cell(row), c.name)
		}
		marks.See(c.cell(row), line)
		numbers[row] = narrowed(x)
	}
	return numbers, nil
}

// indicator is 1 on the rows that have the word, and 0 on the others.
func (c *column) indicator(word string, caseCounts bool) []float32 {
	values := make([]float32, len(c.ends))
	for row := range values {
		if cell := c.cell(row); cell == word || !caseCounts && strings.EqualFold(cell, word) {
			values[row] = 1
		}
	}
	return values
}

// narrowed keeps a tiny weight, such as a p-value, from becoming the 0 that means no link.
func narrowed(x float64) float32 {
	if x != 0 && float32(x) == 0 {
		return float32(math.Copysign(math.SmallestNonzeroFloat32, x))
	}
	return float32(x)
}
