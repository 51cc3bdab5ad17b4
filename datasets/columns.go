package datasets

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// featureColumns reads a node table's features in one pass. Only at its end is
// it known which columns hold text, and which hold numbers and some mistakes.
type featureColumns struct {
	table   *table.Table
	columns []featureColumn
	marks   []table.Marks // of each column
	// required is set if the user named the columns, so that none may be text.
	required bool
	ignored  []string
	rows     sparseRows
}

type featureColumn struct {
	name  string
	place int // in a row of the table
	// A column gives one feature, unless its cells are lists such as 0,1,0.
	first, width int
	isList       bool
	// numbers counts the cells that are, or were meant to be, numbers. Missing
	// ones are not among the words either.
	numbers, words int
	mistake        error // the first cell that is no number
}

var (
	numberList    = regexp.MustCompile(`^\[[-+.\deE, ]*\d[-+.\deE, ]*\]$|^[-+.\deE]+(, ?[-+.\deE]+){2,}$`)
	withThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	meantAsNumber = regexp.MustCompile(`(?i)^[-+−($€£]*(nan|inf|infinity|\p{Nd}[\p{Nd}.,'’\p{Zs}]*(e[-+]?\d+)?)[-%€)]*$`)
)

func newFeatureColumns(t *table.Table, places []int, required bool, ignored []string) *featureColumns {
	f := &featureColumns{table: t, marks: make([]table.Marks, len(places)), required: required, ignored: ignored}
	names, rows, next := columnNames(t), t.First(1), 0
	for _, place := range places {
		c := featureColumn{name: names[place], place: place, first: next, width: 1}
		if len(rows) > 0 {
			// Geom-GCN's column is a list even of two numbers, which elsewhere are one with a decimal comma.
			cell, geomGCN := rows[0][place], c.name == "feature" && names[0] == "node_id" && t.Separator == '\t'
			if c.isList = geomGCN || numberList.MatchString(cell) && !withThousands.MatchString(cell); c.isList {
				c.width = strings.Count(cell, ",") + 1
			}
		}
		f.columns, next = append(f.columns, c), next+c.width
	}
	return f
}

// parseCell reads a number that fits 32 bits, or true or false.
func parseCell(text string) (float32, bool) {
	if x, ok := table.Parse(text); ok {
		return float32(x), math.Abs(x) <= math.MaxFloat32
	}
	if strings.EqualFold(text, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(text, "false")
}

func (f *featureColumns) addRow(row []string, line int) error {
	for i := range f.columns {
		c := &f.columns[i]
		cell := row[c.place]
		if c.isList {
			if err := f.addList(c, cell); err != nil {
				return err
			}
		} else if x, ok := parseCell(cell); ok {
			c.numbers++
			f.marks[i].See(cell, line)
			f.rows.add(c.first, x)
		} else {
			c.addMistake(cell, line)
		}
	}
	f.rows.endRow()
	return nil
}

func (c *featureColumn) addMistake(cell string, line int) {
	if meantAsNumber.MatchString(cell) {
		c.numbers++
	} else if !isMissing(cell) {
		c.words++
	}
	if c.mistake == nil {
		c.mistake = fmt.Errorf("line %d: %q in the column %q is not a finite number: mend it, or ignore the column", line, cell, c.name)
	}
}

func (f *featureColumns) addList(c *featureColumn, cell string) error {
	if width := strings.Count(cell, ",") + 1; width != c.width {
		return fmt.Errorf("the column %q lists %d numbers, but in the first row %d", c.name, width, c.width)
	}
	const zeros = "0,0,0,0," // most of a bag of words
	for feature, rest, more := c.first, strings.Trim(cell, "[]"), true; more; feature++ {
		for len(rest) >= len(zeros) && rest[:len(zeros)] == zeros {
			feature, rest = feature+len(zeros)/2, rest[len(zeros):]
		}
		var item string
		item, rest, more = strings.Cut(rest, ",")
		x, ok := parseCell(strings.TrimSpace(item))
		if !ok {
			return fmt.Errorf("%q in the column %q is not a finite number", item, c.name)
		}
		f.rows.add(feature, x)
	}
	c.numbers++
	return nil
}

// finish gives d the columns that are mostly numbers.
func (f *featureColumns) finish(d *draft) (err error) {
	var (
		used, names []string
		now         []int32 // each feature's number once the text is gone, or -1
	)
	for i, c := range f.columns {
		if !f.required && (c.numbers == 0 || c.numbers < c.words) {
			f.ignored, f.marks[i], now = append(f.ignored, c.name), table.Marks{}, append(now, -1)
			continue
		}
		if c.mistake != nil {
			return c.mistake
		}
		used = append(used, c.name)
		for k := range c.width {
			now, names = append(now, int32(len(names))), append(names, c.name)
			if c.isList {
				names[len(names)-1] = fmt.Sprintf("%s %d", c.name, k)
			}
		}
	}
	if err := f.table.CheckMarks(f.marks); err != nil {
		return err
	}
	if used != nil {
		d.note("features are in %s", listed(used))
		if len(names) < len(now) {
			f.rows = f.rows.renumbered(now)
		}
		if d.Features, err = f.rows.features(len(names)); f.table.Header != nil {
			d.FeatureNames = names
		}
	}
	if f.ignored != nil {
		d.note("these columns are ignored: %s", listed(f.ignored))
	}
	return err
}

// renumbered moves each column to its new place, and drops those that have none.
func (r *sparseRows) renumbered(now []int32) (kept sparseRows) {
	start := 0
	for _, end := range r.ends {
		for i := start; i < end; i++ {
			if column := now[r.columns[i]]; column >= 0 {
				kept.add(int(column), r.values[i])
			}
		}
		kept.endRow()
		start = end
	}
	return kept
}
