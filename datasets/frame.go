package datasets

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// frame holds the nodes' or the links' attributes as text, so that a whole column can be seen
// before its job is chosen.
type frame struct {
	columns   []*column
	lines     []int // of each row
	hasHeader bool
	separator byte
}

func newFrame(names []string) *frame {
	f := &frame{hasHeader: true}
	for _, name := range names {
		f.columns = append(f.columns, &column{name: name})
	}
	return f
}

// addRow takes the cell of each column by its place.
func (f *frame) addRow(line int, cell func(i int) string) {
	for i, c := range f.columns {
		c.add(cell(i))
	}
	f.lines = append(f.lines, line)
}

// column keeps its cells in one string, which takes a third of the room of a slice of them.
type column struct {
	name    string
	unnamed bool
	text    strings.Builder
	ends    []uint32
}

func (c *column) add(cell string) {
	c.text.Grow(len(cell)) // which doubles the room, and so copies less than appending
	c.text.WriteString(cell)
	c.ends = append(c.ends, uint32(c.text.Len()))
}

func (c *column) cell(row int) string {
	if row == 0 {
		return c.text.String()[:c.ends[0]]
	}
	return c.text.String()[c.ends[row-1]:c.ends[row]]
}

func (c *column) cells() []string {
	cells := make([]string, len(c.ends))
	for row := range cells {
		cells[row] = c.cell(row)
	}
	return cells
}

// columnNames returns the header. Columns without a name are column1, column2 and so on.
func columnNames(t *table.Table) []string {
	names := make([]string, t.Width)
	copy(names, t.Header)
	for i, name := range names {
		if name == "" {
			names[i] = fmt.Sprint("column", i+1)
		}
	}
	return names
}

// readFrame reads a table with a row for each node.
func (d *draft) readFrame(path, text string) (*frame, error) {
	t, err := table.Open(text, func(names []string) bool { return table.Find(names, chosen(d.IDColumn, idNames)...) >= 0 })
	if err != nil {
		return nil, err
	}
	if rows := t.First(); t.Header == nil && len(rows) > 0 {
		if table.Find(rows[0], chosen(d.LabelColumn, labelNames)...) >= 0 || !d.Verbatim && wordsAboveNumbers(rows) {
			t.PromoteFirst()
		}
	}
	f := &frame{hasHeader: t.Header != nil, separator: t.Separator}
	rows := min(strings.Count(text, "\n")+1, len(text)/t.Width)
	for i, name := range columnNames(t) {
		unnamed := t.Header == nil || t.Header[i] == ""
		f.columns = append(f.columns, &column{name: name, unnamed: unnamed, ends: make([]uint32, 0, rows)})
	}
	err = t.Each(func(row []string, line int) error {
		f.addRow(line, func(i int) string { return row[i] })
		return nil
	})
	d.noteLayout(path, t)
	return f, err
}

func namesOf(columns []*column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

// named returns the columns that an option names.
func (f *frame) named(option string, wanted ...string) (columns []*column, _ error) {
	names := namesOf(f.columns)
	for _, name := range wanted {
		i := table.Find(names, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no column %q: give %s one of %s", name, option, listed(names))
		}
		columns = append(columns, f.columns[i])
	}
	return columns, nil
}

// reorder moves each row to its new place.
func (f *frame) reorder(now []int) {
	if slices.IsSorted(now) {
		return
	}
	earlier, lines := make([]int, len(now)), slices.Clone(f.lines)
	for row, place := range now {
		earlier[place], f.lines[place] = row, lines[row]
	}
	for _, c := range f.columns {
		cells := c.cells()
		c.text, c.ends = strings.Builder{}, c.ends[:0]
		for _, row := range earlier {
			c.add(cells[row])
		}
	}
}
