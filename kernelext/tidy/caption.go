package tidy

import "strings"

// Caption returns the table with a line above it that says what it shows. Tables
// made from that one keep it, except by Concat. An empty caption removes it.
func (t *Table) Caption(text string) *Table {
	captioned := t.withRows(t.rows)
	captioned.caption = strings.TrimSpace(text)
	return captioned
}

// Unit returns the table with a unit for some columns, whose headers then read
// like "MCR (%)". They are still chosen by their plain names.
func (t *Table) Unit(unit string, columns ...string) *Table {
	labelled := t.withRows(t.rows)
	for _, column := range columns {
		labelled.headers[t.index(column)].unit = unit
	}
	return labelled
}

// Label returns a column's name with its unit, for a header or an axis.
func (t *Table) Label(column string) string { return t.headers[t.index(column)].withUnit(column) }

func (t *Table) labels() []string {
	labels := t.Columns()
	for c, h := range t.headers {
		labels[c] = h.withUnit(labels[c])
	}
	return labels
}

func (h header) withUnit(name string) string {
	if h.unit == "" {
		return name
	}
	return name + " (" + h.unit + ")"
}
