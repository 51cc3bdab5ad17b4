package datasets

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

type graphMLFile struct {
	Keys []struct {
		ID      string `xml:"id,attr"`
		For     string `xml:"for,attr"`
		Name    string `xml:"attr.name,attr"`
		Default string `xml:"default"`
	} `xml:"key"`
	Graphs []struct {
		EdgeDefault string           `xml:"edgedefault,attr"`
		Nodes       []graphMLElement `xml:"node"`
		Edges       []graphMLElement `xml:"edge"`
		Hyperedges  []struct{}       `xml:"hyperedge"`
	} `xml:"graph"`
}

type graphMLElement struct {
	line     int
	ID       string `xml:"id,attr"`
	Source   string `xml:"source,attr"`
	Target   string `xml:"target,attr"`
	Directed string `xml:"directed,attr"`
	Data     []struct {
		Key   string `xml:"key,attr"`
		Value string `xml:",chardata"`
	} `xml:"data"`
	Nested *struct{} `xml:"graph"`
}

// UnmarshalXML notes the element's line.
func (e *graphMLElement) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	type plain graphMLElement
	e.line, _ = decoder.InputPos()
	if err := decoder.DecodeElement((*plain)(e), &start); err != nil || e.Nested == nil {
		return err
	}
	return fmt.Errorf("line %d: a graph within a graph is not supported", e.line)
}

func (d *draft) readGraphML(text string) error {
	var file graphMLFile
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&file); err != nil {
		return fmt.Errorf("it is not GraphML that can be read: %w", err)
	}
	if len(file.Graphs) != 1 || file.Graphs[0].Hyperedges != nil {
		return errors.New("it must hold one graph, without any hyperedges")
	}
	graph := file.Graphs[0]
	if len(file.Keys)*(len(graph.Nodes)+len(graph.Edges)) > len(text)+mostEmptyCells {
		return fmt.Errorf("there are %d keys, and most elements lack most of them", len(file.Keys))
	}
	doc := document{file.elements("node", graph.Nodes), file.elements("edge", graph.Edges)}
	return d.readDocument(doc, d.IDColumn, labelNames)
}

// elements gives nodes or edges their attributes, by name and with the keys' defaults.
func (f graphMLFile) elements(kind string, written []graphMLElement) (elements []*element) {
	names, defaults := map[string]string{}, newElement(0)
	for _, key := range f.Keys {
		if cmp.Or(key.For, "all") != "all" && key.For != kind {
			continue
		}
		if names[key.ID] = cmp.Or(key.Name, key.ID); key.Default != "" {
			defaults.set(names[key.ID], key.Default)
		}
	}
	var drawing []string // Gephi stores how it drew each node as attributes
	if names["r"] == "r" && names["g"] == "g" && names["b"] == "b" {
		drawing = []string{"r", "g", "b", "x", "y", "z", "size"}
	}
	for _, w := range written {
		e := newElement(w.line)
		for _, name := range defaults.names {
			e.set(name, defaults.values[name])
		}
		for _, data := range w.Data {
			if !slices.Contains(drawing, data.Key) {
				e.set(cmp.Or(names[data.Key], data.Key), data.Value)
			}
		}
		if kind == "node" {
			e.set("id", w.ID)
		} else {
			e.set("source", w.Source)
			e.set("target", w.Target)
			e.directed = w.Directed == "true" || w.Directed == "" && f.Graphs[0].EdgeDefault == "directed"
		}
		elements = append(elements, e)
	}
	return elements
}
