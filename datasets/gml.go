package datasets

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

// gmlPair matches white space and comments, and then the ] that ends a list, or
// a key and its value: a string, a number, or the [ that starts a list.
var gmlPair = regexp.MustCompile(`^(?:\s|#.*)*(?:\]|(\w+)\s*("[^"]*"|\[|[^\s"\[\]]+)|$)`)

func (d *draft) readGML(text string) error {
	doc, err := parseGML(text)
	if err != nil {
		return err
	}
	for _, edge := range doc.edges {
		// Gephi and Newman's collection call a weight its value.
		if i := slices.Index(edge.names, "value"); i >= 0 && edge.values["weight"] == "" {
			edge.names[i], edge.values["weight"] = "weight", edge.values["value"]
		}
	}
	// GML's label is a node's name, and its id only numbers it. Newman's files have the class as value.
	var labels []string
	for _, node := range doc.nodes {
		labels = append(labels, node.values["label"])
	}
	idColumn := d.IDColumn
	if idColumn == "" && d.LabelColumn != "label" && !slices.Contains(labels, "") && len(distinct(labels)) == len(labels) {
		idColumn = "label"
	}
	return d.readDocument(doc, idColumn, append([]string{"value"}, labelNames...))
}

// parseGML skips lists within a node or an edge, such as its graphics.
func parseGML(text string) (doc document, _ error) {
	var (
		path     []string // the keys of the lists that are open
		current  *element
		directed bool
		lists    map[string][]string // NetworkX writes a list by repeating its key
	)
	for line, graphs := 1, 0; text != ""; {
		pair := gmlPair.FindStringSubmatch(text)
		if pair == nil {
			return doc, fmt.Errorf("line %d: GML has a key and a value, not %.20q", line, strings.TrimSpace(text))
		}
		text, line = text[len(pair[0]):], line+strings.Count(pair[0], "\n")
		switch key, value := pair[1], html.UnescapeString(strings.Trim(pair[2], `"`)); {
		case pair[2] == "[":
			path = append(path, key)
			if slices.Equal(path, []string{"graph"}) {
				graphs++
			}
			if len(path) == 2 && path[0] == "graph" && (key == "node" || key == "edge") {
				current, lists = newElement(line), map[string][]string{}
			}
		case key == "" && strings.HasSuffix(pair[0], "]") && len(path) > 0:
			if len(path) == 2 && current != nil {
				doc.add(path[1], current, lists)
				current = nil
			}
			path = path[:len(path)-1]
		case len(path) == 1 && key == "directed":
			directed = value == "1"
		case len(path) == 2 && current != nil && key != "" && value != "_networkx_list_start":
			current.set(key, value)
			lists[key] = append(lists[key], value)
		}
		if text == "" && (len(path) > 0 || graphs != 1) {
			return doc, errors.New("it must hold one graph, from its [ to its ]")
		}
	}
	for _, edge := range doc.edges {
		edge.directed = directed
	}
	return doc, nil
}

func (doc *document) add(kind string, e *element, lists map[string][]string) {
	for key, list := range lists {
		if len(list) > 1 {
			e.set(key, "["+strings.Join(list, ",")+"]")
		}
	}
	if kind == "node" {
		doc.nodes = append(doc.nodes, e)
	} else {
		doc.edges = append(doc.edges, e)
	}
}
