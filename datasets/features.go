package datasets

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/internal/table"
)

// maxCategories is the most values of a column of words that become features unasked.
const maxCategories = 200

var (
	// bookkeeping matches the Key of a column of further ids or labels.
	bookkeeping   = regexp.MustCompile(`^(index|unnamed:\d+|(new|node)?id|node|(label|class)(id|index)?)$`)
	numberList    = regexp.MustCompile(`^\[[-+.\deE, ]*\d[-+.\deE, ]*\]$|^[-+.\deE]+(, ?[-+.\deE]+){2,}$`)
	withThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	meantAsNumber = regexp.MustCompile(`(?i)^[-+−($€£]*(nan|inf|infinity|\p{Nd}[\p{Nd}.,'’\p{Zs}]*(e[-+]?\d+)?)[-%€)]*$`)
	// featureAmount is the column in which Geom-GCN's film lists the numbers of the features that are 1.
	featureAmount = regexp.MustCompile(`^feature\(feature_amount:(\d{1,7})\)$`)
)

// featureReader appends one column after another to a matrix.
type featureReader struct {
	*nodeTable
	entries []entry
	names   []string
	marks   table.Marks
}

// readFeatures takes the columns that the user named, or else those that have no other job.
func (n *nodeTable) readFeatures() error {
	r, columns := &featureReader{nodeTable: n}, n.free
	if n.features != nil {
		columns, n.ignored = n.features, slices.Concat(n.ignored, n.free)
	}
	var used []string
	for _, c := range columns {
		before := len(r.names)
		if err := r.addColumn(c); err != nil {
			return err
		}
		if len(r.names) > before {
			used = append(used, c.name)
		} else {
			n.ignored = append(n.ignored, c)
		}
	}
	n.noteNames("features are in", used)
	n.noteNames("these columns are ignored:", namesOf(n.ignored))
	if used == nil {
		return nil
	}
	if n.hasHeader {
		n.FeatureNames = r.names
	}
	return cmp.Or(r.marks.Check(n.separator), n.setFeatures(r.entries, len(r.names)))
}

// addColumn adds nothing for a column that is no feature.
func (r *featureReader) addColumn(c *column) error {
	asked, first := r.features != nil, c.cell(0)
	if !asked && r.hasHeader && (c.unnamed || bookkeeping.MatchString(table.Key(c.name))) {
		return nil
	}
	if !asked && c.unnamed && r.repeatsIDs(c) {
		return nil
	}
	if amount := featureAmount.FindStringSubmatch(c.name); amount != nil {
		width, _ := strconv.Atoi(amount[1])
		return r.addLists(c, width, true)
	}
	// Geom-GCN's column is a list even of two numbers, which elsewhere are one with a decimal comma.
	geomGCN := c.name == "feature" && r.id.name == "node_id" && r.separator == '\t'
	if geomGCN || numberList.MatchString(first) && !withThousands.MatchString(first) {
		return r.addLists(c, strings.Count(first, ",")+1, false)
	}
	leaks := !asked && r.followsFromLabels(c)
	switch {
	case isMostlyNumbers(c):
		if leaks && !r.Verbatim {
			return r.doubt("the column %q follows from the labels, and would give them away: "+
				"give File.IgnoreColumns %[1]q", c.name)
		}
		return r.addNumbers(c)
	case !leaks:
		r.addCategories(c, asked)
	}
	return nil
}

// repeatsIDs finds the ids again, as after an index that pandas wrote without a header.
func (r *featureReader) repeatsIDs(c *column) bool {
	for v := range r.Nodes {
		if table.Whole(c.cell(v)) != r.ID(v) {
			return false
		}
	}
	return r.Nodes >= enoughToTell
}

// followsFromLabels finds the labels in other words, or a column that pandas' get_dummies made of them.
func (r *featureReader) followsFromLabels(c *column) bool {
	if r.labelled < max(enoughToTell, 2*len(r.Classes)) {
		return false
	}
	values, lastWord := r.valuesByClass(c), c.name[strings.LastIndexByte(c.name, '_')+1:]
	return values > 1 && (values == len(r.Classes) || slices.Contains(r.Classes, lastWord))
}

// isMostlyNumbers counts the cells that were meant as numbers against the words.
func isMostlyNumbers(c *column) bool {
	const enough = 100 // numbers, before any word
	var numbers, words int
	for row := 0; row < len(c.ends) && (words > 0 || numbers < enough) && 2*words <= len(c.ends); row++ {
		if _, ok := parseCell(c.cell(row)); ok || meantAsNumber.MatchString(c.cell(row)) {
			numbers++
		} else if !isMissing(c.cell(row)) {
			words++
		}
	}
	return numbers > 0 && numbers >= words
}

func (r *featureReader) add(node, feature int, x float64) {
	if x != 0 {
		r.entries = append(r.entries, entry{int32(node), int32(len(r.names) + feature), float32(x)})
	}
}

func (r *featureReader) addNumbers(c *column) error {
	var gaps []int
	sum := 0.0
	for v, line := range r.lines {
		cell := c.cell(v)
		if cell == "0" { // most of a bag of words
			continue
		}
		switch x, ok := parseCell(cell); {
		case ok:
			r.marks.See(cell, line)
			r.add(v, 0, x)
			sum += x
		case !isMissing(cell):
			return fmt.Errorf("line %d: %q in the column %q is not a finite number: "+
				"mend it, or give File.IgnoreColumns %[3]q", line, cell, c.name)
		case r.FillMissing == "":
			return fmt.Errorf("line %d: %q in the column %q is no number: "+
				"give File.FillMissing zero or mean, or File.IgnoreColumns %[3]q", line, cell, c.name)
		default:
			gaps = append(gaps, v)
		}
	}
	if gaps != nil {
		r.note("numbers missing from %q: %d, filled with %s", c.name, len(gaps), r.FillMissing)
	}
	if r.FillMissing == "mean" {
		for _, v := range gaps {
			r.add(v, 0, sum/float64(max(1, r.Nodes-len(gaps))))
		}
	}
	r.names = append(r.names, c.name)
	return nil
}

// addCategories adds a feature for each value, in ascending order. Unasked, it
// leaves out names and free text, whose values seldom come twice.
func (r *featureReader) addCategories(c *column, asked bool) {
	cells := c.cells()
	if !asked && len(distinct(cells[:min(len(cells), 5*maxCategories)])) > maxCategories+1 { // spares sorting names
		return
	}
	values := slices.DeleteFunc(distinct(cells), func(value string) bool { return value == "" })
	if !asked && (len(values) < 2 || len(values) > min(maxCategories, r.Nodes/2)) {
		return
	}
	for v, cell := range cells {
		if feature, found := slices.BinarySearch(values, cell); found {
			r.add(v, feature, 1)
		}
	}
	for _, value := range values {
		r.names = append(r.names, c.name+"="+value)
	}
	r.noteNames(fmt.Sprintf("%q gives a feature for each of", c.name), values)
}

// addLists reads cells such as 0,1,0. They list each feature's value, or else
// the numbers of the features that are 1.
func (r *featureReader) addLists(c *column, width int, ofNumbers bool) error {
	const zeros = "0,0,0,0," // most of a bag of words
	for v, line := range r.lines {
		list, seen := strings.Trim(c.cell(v), "[]"), map[float64]bool{}
		if length := strings.Count(list, ",") + 1; length != width && !ofNumbers {
			return fmt.Errorf("line %d: the column %q lists %d numbers, but in the first row %d", line, c.name, length, width)
		}
		for feature, more := 0, list != "" || !ofNumbers; more; feature++ {
			for !ofNumbers && len(list) >= len(zeros) && list[:len(zeros)] == zeros {
				feature, list = feature+len(zeros)/2, list[len(zeros):]
			}
			var item string
			item, list, more = strings.Cut(list, ",")
			switch x, ok := parseCell(strings.TrimSpace(item)); {
			case !ok || ofNumbers && (x < 0 || x >= maxFeatures || isFraction(item)):
				return fmt.Errorf("line %d: %q in the column %q is not a usable number", line, item, c.name)
			case !ofNumbers:
				r.add(v, feature, x)
			case !seen[x]:
				seen[x], width = true, max(width, int(x)+1)
				r.add(v, int(x), 1)
			}
		}
	}
	for feature := range width {
		r.names = append(r.names, fmt.Sprintf("%s %d", c.name, feature))
	}
	return nil
}
