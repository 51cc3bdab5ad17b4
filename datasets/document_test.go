package datasets_test

import (
	"context"
	"strings"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

const (
	graphML = `<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="d0" for="node" attr.name="class" attr.type="string"/>
  <key id="d1" for="node" attr.name="age" attr.type="long"><default>9</default></key>
  <key id="d2" for="edge" attr.name="weight" attr.type="double"/>
  <key id="r" for="node"/><key id="g" for="node"/><key id="b" for="node"/>
  <graph edgedefault="undirected">
    <edge source="Zoë" target="B &amp; B"><data key="d2">2.5</data></edge>
    <node id="Zoë"><data key="d0">u</data><data key="d1">3</data></node>
    <node id="B &amp; B"><data key="d0">v</data></node>
    <node id="c"><data key="r">255</data></node>
    <edge source="c" target="Zoë"><data key="d2">0</data></edge>
  </graph>
</graphml>`
	gml = `Creator "a [tool]"
# a comment
graph [
  node [ id 5 label "Zo&#235;" class "u" age 3 graphics [ x 1.5 ] ]
  node [ id 3 label "B &amp; B" class "v" age 9 ]
  node [ id 4 label "c" age 9.0 ]
  edge [ source 5 target 3 value 2.5 ]
]
`
)

func loadDocument(dir, name, text string) (*graphs.Graph, error) {
	return datasets.File{Path: written(dir, name, text)}.Load(context.Background())
}

func TestAttributesAreReadAsColumns(t *testing.T) {
	for name, text := range map[string]string{"g.graphml": graphML, "g.gml": gml} {
		g := fx.Must(loadDocument(t.TempDir(), name, text))
		if spelt(g) != "Zoë:u[3] B & B:v[9] c[9] Zoë-B & B" || g.Cleaning() != (graphs.Cleaning{Weights: 2, ZeroWeights: 2 * strings.Count(text, `"d2">0<`)}) {
			t.Errorf("%s: got %s; %v", name, spelt(g), g.Cleaning())
		}
	}
	const lists = `graph [ directed 1 node [ id 1 x 3 x 4 ] node [ id 0 x 1 x 2 ] edge [ source 1 target 0 ] ]`
	if g := fx.Must(loadDocument(t.TempDir(), "g.gml", lists)); spelt(g) != "0[1 2] 1[3 4] 0-1" || g.Cleaning().Mirrored != 1 {
		t.Errorf("got %s; %v", spelt(g), g.Cleaning())
	}
}

func TestBadDocumentsNameTheirCause(t *testing.T) {
	for cause, file := range map[string][2]string{
		"one graph, from its [ to its ]":    {"g.gml", gml[:len(gml)-3]},
		`line 2: the edge from "0" to "1"`:  {"g.gml", "graph [ node [ id 0 ]\nedge [ source 0 target 1 ] ]"},
		"each node needs an id of its own":  {"g.gml", `graph [ node [ id 0 label "a" ] node [ id 0 label "b" ] ]`},
		"GML has a key and a value":         {"g.gml", `graph [ node [ id "0 ] ]`},
		"unexpected EOF":                    {"g.graphml", graphML[:len(graphML)-12]},
		"a graph within a graph":            {"g.graphml", `<graphml><graph><node id="a"><graph/></node></graph></graphml>`},
		"one graph, without any hyperedges": {"g.graphml", `<graphml><graph/><graph/></graphml>`},
	} {
		_, err := loadDocument(t.TempDir(), file[0], file[1])
		fx.Fails(t, err, file[0], cause)
	}
}

func FuzzDocuments(f *testing.F) {
	f.Add(gml, false)
	f.Add(graphML, true)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, isXML bool) {
		name := map[bool]string{false: "g.gml", true: "g.graphml"}[isXML]
		if g, err := loadDocument(dir, name, text); err != nil {
			fx.Fails(t, err, name+": ")
		} else if len(g.NodesByID()) != g.NumNodes() {
			t.Errorf("got %s", spelt(g))
		}
	})
}
