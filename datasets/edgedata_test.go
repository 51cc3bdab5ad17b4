package datasets_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/multi"
	"pgregory.net/rapid"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// speltEdges writes each edge with what it carries, in ascending order.
func speltEdges(g *graphs.Graph) string {
	var parts []string
	for id, e := range g.Edges() {
		part := g.ID(e.Source) + ">" + g.ID(e.Target)
		if g.Reading().Weighted {
			part += fmt.Sprint(":", g.Weight(id))
		}
		if g.Reading().Attributed {
			part += fmt.Sprint(g.AppendAttributes(nil, id))
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

var everything = graphs.Reading{Directed: true, Weighted: true, Attributed: true}

// Each of these files has a repeat, a self-loop and a link of weight 0.
const (
	wantedEdges = "0>1:0.5[8] 0>1:2[7] 1>1:3[9] 2>0:0[6]"
	paidGraphML = `<graphml><key id="w" for="edge" attr.name="weight"/><key id="y" for="edge" attr.name="year"/>
<graph edgedefault="directed"><node id="0"/><node id="1"/><node id="2"/>
<edge source="0" target="1"><data key="w">2</data><data key="y">7</data></edge>
<edge source="0" target="1"><data key="w">0.5</data><data key="y">8</data></edge>
<edge source="1" target="1"><data key="w">3</data><data key="y">9</data></edge>
<edge source="2" target="0"><data key="w">0</data><data key="y">6</data></edge></graph></graphml>`
	paidGML = `graph [ node [ id 0 ] node [ id 1 ] node [ id 2 ]
edge [ source 0 target 1 value 2 year 7 ] edge [ source 0 target 1 value 0.5 year 8 ]
edge [ source 1 target 1 value 3 year 9 ] edge [ source 2 target 0 value 0 year 6 ] directed 1 ]`
)

func paidArrays() npyFiles {
	return npyFiles{
		"edge_index":  npyOf("2, 4", 0, 0, 1, 2, 1, 1, 1, 0),
		"edge_weight": npyOf("4, 1", 2, 0.5, 3, 0),
		"edge_attr":   npyOf("4, 1", 7, 8, 9, 6),
		"year":        npyOf("4,", 7, 8, 9, 6),
	}
}

func TestEveryFormatKeepsItsEdgesAsTheyAre(t *testing.T) {
	for _, c := range []struct{ name, content, attribute string }{
		{"a.csv", "year,target,source,Weight\n7,1,0,2\n8,1,0,0.5\n9,1,1,3\n6,0,2,0\n", "year"},
		{"b.csv", "source;target;weight;Year\n0;1;2;7\n0;1;0,5;8\n1;1;3;9\n2;0;0;6\n", "year"},
		{"c.txt", "% KONECT\n0 1 2 7\n0 1 .5 8\n1 1 3 9\n2 0 0 6\n", "column4"},
		{"d.txt", "0 1 {'weight': 2, 'year': 7}\n0 1 {'year': 8, 'weight': np.float64(0.5)}\n" +
			"1 1 {'weight': 3, 'year': 9}\n2 0 {'weight': 0, 'year': 6}\n", "year"},
		{"e.graphml", paidGraphML, "year"},
		{"f.gml", paidGML, "year"},
		{"g.npz", string(zipped(paidArrays())), "year"},
		{"h.npz", string(zipped(paidArrays())), "edge_attr"},
	} {
		f := datasets.File{Path: written(t.TempDir(), c.name, c.content)}
		plain := fx.Must(f.Load(t.Context()))
		f.Directed, f.Weighted, f.EdgeAttributes = true, true, []string{c.attribute}
		asked := fx.Must(f.Load(t.Context()))
		// A model gets the same from the graph that was read without options.
		found := fx.Must(plain.ReadWith(everything, asked.Columns()))
		if speltEdges(asked) != wantedEdges || found.Checksum() != asked.Checksum() || !slices.Equal(found.Notes(), asked.Notes()) {
			t.Errorf("%s: got %s, and for a model %s", c.name, speltEdges(asked), speltEdges(found))
		}
		if asked.Cleaning() != (graphs.Cleaning{}) || datasets.Advice(asked) != nil || len(datasets.Advice(plain)) != 3 {
			t.Errorf("%s: got %v and %q", c.name, asked.Cleaning(), datasets.Advice(plain))
		}
	}
}

func TestAMatrixLeadsFromRowToColumn(t *testing.T) {
	for form, arrays := range map[string]npyFiles{
		"dense": {"adj": npyOf("3, 3", 0, 2, 0, 0, 0, 0, 0, 5, 1)},
		"CSR with a stored 0": {
			"indptr": npyOf("4,", 0, 1, 2, 4), "indices": npyOf("4,", 1, 0, 1, 2),
			"data": npyOf("4,", 2, 0, 5, 1), "shape": npyOf("2,", 3, 3),
		},
		"COO": {"row": npyOf("3,", 2, 0, 2), "col": npyOf("3,", 2, 1, 1), "data": npyOf("3,", 1, 2, 5), "shape": npyOf("2,", 3, 3)},
	} {
		g := fx.Must(fx.Must(loadArrays(t.TempDir(), arrays)).ReadAs(graphs.Reading{Directed: true, Weighted: true}))
		if speltEdges(g) != "0>1:2 2>1:5 2>2:1" {
			t.Errorf("%s: got %s", form, speltEdges(g))
		}
	}
}

func TestAnUndirectedDocumentHasBothDirections(t *testing.T) {
	const mixed = `<graphml><graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/>
		<edge source="a" target="b"/><edge source="c" target="b" directed="true"/><edge source="c" target="c"/></graph></graphml>`
	g := fx.Must(fx.Must(loadDocument(t.TempDir(), "g.graphml", mixed)).ReadAs(graphs.Reading{Directed: true}))
	if speltEdges(g) != "a>b b>a c>b c>c" {
		t.Errorf("got %s", speltEdges(g))
	}
}

func TestAGonumMultigraphKeepsItsLines(t *testing.T) {
	source := multi.NewWeightedDirectedGraph()
	for _, l := range [][3]float64{{0, 1, 2}, {0, 1, 0.5}, {1, 1, 3}, {2, 0, 0}} {
		source.SetWeightedLine(source.NewWeightedLine(multi.Node(l[0]), multi.Node(l[1]), l[2]))
	}
	years := map[float64]float32{2: 7, 0.5: 8, 3: 9, 0: 6}
	g := fx.Must(datasets.Gonum{Graph: source, Reading: everything, Attributes: func(line any) []float32 {
		return []float32{years[line.(graph.WeightedLine).Weight()]}
	}}.Convert())
	if speltEdges(g) != wantedEdges {
		t.Errorf("got %s", speltEdges(g))
	}
}

const payments = "source,target,kind,amount,weight\na,b,gift,5,1\nx,b,loan,6,1\nb,c,rent,0,2\nc,a,gift,7,3\n"

func TestAModelFindsItsColumnsByName(t *testing.T) {
	options := datasets.File{DropUnknownIDs: true, Directed: true, WeightColumn: "amount", EdgeAttributes: []string{"weight", "kind"}}
	trained := fx.Must(loadText(t.TempDir(), options, payments, "id\na\nb\nc\n"))
	if speltEdges(trained) != "a>b:5[1 1 0] b>c:0[2 0 1] c>a:7[3 1 0]" {
		t.Errorf("got %s for %q", speltEdges(trained), trained.AttributeNames())
	}
	later := fx.Must(loadText(t.TempDir(), datasets.File{}, "Amount,weight,to,from,KIND\n4,9,q,p,Rent\n3,8,p,q,bribe\n", ""))
	if got := speltEdges(fx.Must(later.ReadWith(everything, trained.Columns()))); got != "p>q:4[9 0 1] q>p:3[8 0 0]" {
		t.Errorf("got %s", got)
	}
	lacking := fx.Must(loadText(t.TempDir(), datasets.File{}, "source,target,weight,kind\np,q,1,gift\n", ""))
	_, err := lacking.ReadWith(everything, trained.Columns())
	fx.Fails(t, err, `no column "amount"`, "File.WeightColumn")
}

func TestColumnsFollowTheirLinksThroughCutsAndEdits(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		text, end := "source,target,n\n", rapid.IntRange(0, 6)
		for i := range rapid.IntRange(1, 9).Draw(t, "links") {
			text += fmt.Sprintf("%d,%d,%d\n", end.Draw(t, "u"), end.Draw(t, "v"), i)
		}
		options := datasets.File{WeightColumn: "n", EdgeAttributes: []string{"n"}}
		early := fx.Must(loadText(dir, options, text, "")).LargestComponent()
		late := fx.Must(loadText(dir, datasets.File{}, text, "")).LargestComponent()
		for l := range late.Links() {
			deletion := graphs.Flips{Delete: []graphs.Link{l}}
			early, late = fx.Must(early.Apply(deletion)), fx.Must(late.Apply(deletion))
			break
		}
		if late = fx.Must(late.ReadWith(early.Reading(), early.Columns())); late.Checksum() != early.Checksum() {
			t.Fatalf("got %s, want %s", speltEdges(late), speltEdges(early))
		}
	})
}

func TestEdgeDataIsNeverGuessed(t *testing.T) {
	weighted, attributes := datasets.File{Weighted: true}, func(names ...string) datasets.File {
		return datasets.File{EdgeAttributes: names}
	}
	for cause, c := range map[string]struct {
		options datasets.File
		edges   string
	}{
		`give File.WeightColumn one of "amount"`: {weighted, "source,target,amount\na,b,2\n"},
		"its links have none":                    {weighted, "source,target\na,b\n"},
		`line 2: the mark in "1,234"`:            {weighted, "source;target;weight\na;b;1,234\n"},
		`line 2: "gift" in "kind"`:               {datasets.File{WeightColumn: "kind"}, payments},
		`edge attribute "colour"`:                {attributes("kind", "colour"), payments},
		`the column "kind" twice`:                {attributes("kind", "Kind"), payments},
		`line 3: "" in "n"`:                      {attributes("n"), "source,target,n\na,b,1\nb,c,\n"},
		`both "Kin" and "kin"`:                   {attributes("k"), "source,target,k\na,b,kin\nb,c,Kin\n"},
		"could be a header":                      {datasets.File{Directed: true}, "0,1\n1,0\n"},
	} {
		fx.Must(loadText(t.TempDir(), datasets.File{}, c.edges, ""))
		_, err := loadText(t.TempDir(), c.options, c.edges, "")
		fx.Fails(t, err, cause)
	}
	_, err := fx.Must(loadText(t.TempDir(), datasets.File{}, payments, "")).ReadAs(everything)
	fx.Fails(t, err, "give File.EdgeAttributes")
}

func TestAModelIsNotRunAgainstItsDirection(t *testing.T) {
	const cites = "cited,citing,source,target\na,b,c,d\n"
	trained := fx.Must(loadText(t.TempDir(), datasets.File{Directed: true, SourceColumn: "cited", TargetColumn: "citing"}, cites, ""))
	for edges, fits := range map[string]bool{cites: false, "citing,cited\nb,a\n": false, "from,to\na,b\n": true} {
		_, err := fx.Must(loadText(t.TempDir(), datasets.File{}, edges, "")).ReadWith(trained.Reading(), trained.Columns())
		if fits {
			fx.Must(0, err)
		} else {
			fx.Fails(t, err, `give File.SourceColumn "cited" and File.TargetColumn "citing"`)
		}
	}
}

func TestATinyWeightIsStillALink(t *testing.T) {
	if g := fx.Must(loadText(t.TempDir(), datasets.File{}, "source,target,weight\na,b,1e-80\n", "")); g.NumLinks() != 1 {
		t.Errorf("got %v", g.Cleaning())
	}
}

func TestANamedDataSetHasPyGsEdgesUnderAnyReading(t *testing.T) {
	for _, g := range []*graphs.Graph{fx.Must(datasets.Load(t.Context(), "ba-shapes")), fx.Planetoid(t, "citeseer")} {
		if directed := fx.Must(g.ReadAs(graphs.Reading{Directed: true})); !slices.Equal(directed.Edges(), g.Edges()) {
			t.Errorf("%s has %d edges, not %d", g.Name(), directed.NumEdges(), g.NumEdges())
		}
	}
}

func TestAnExportLoadsWhateverItsLabels(t *testing.T) {
	for want, more := range map[string]npyFiles{
		"[0 -1 1] {[0] [] [0 2]}": {"y": npyOf("3, 1", 0, -1, 1), "train_mask": npyOf("3,", 1, 1, 0), "test_mask": npyOf("3,", 1, 0, 1)},
		"[-1 -1 -1] {[] [] []}":   {"y": npyOf("3,", 0.5, 1, math.Pi), "test_mask": npyOf("3,", 1, 0, 1)},
	} {
		more["edge_index"], more["num_nodes"] = npyOf("2, 1", 0, 1), npyOf("", 3)
		more["output"], more["output_of"] = npyOf("3,", 4, 5, 6), npyOf("", math.MaxUint32)
		g := fx.Must(loadArrays(t.TempDir(), more))
		output, of := g.Output()
		if fmt.Sprint(g.Labels(), " ", g.Split()) != want || fmt.Sprint(output) != "[4 5 6]" || of != math.MaxUint32 || hasNote(g, "ignored") {
			t.Errorf("got %v, %v and %q", g.Labels(), g.Split(), g.Notes())
		}
	}
}

func TestFlipsKeepTheirDirectionAndStateTheirData(t *testing.T) {
	options := datasets.File{Directed: true, Weighted: true, EdgeAttributes: []string{"kind"}}
	g := fx.Must(loadText(t.TempDir(), options, "source,target,weight,kind\na,b,1,x\nb,a,2.5,y\nb,a,4,y\nc,a,0,y\n", ""))
	var file strings.Builder
	fx.Must(0, datasets.WriteFlips(&file, g, g.Toggle([]graphs.Link{{U: 2, V: 1}, {U: 1, V: 0}})))
	const want = "source,target,action,weight,attribute:kind=x,attribute:kind=y\nc,b,insert,2.5,0,1\nb,a,delete,,,\n"
	edited := fx.Must(datasets.ReadEdited(strings.NewReader(want), g))
	if file.String() != want || speltEdges(edited) != "a>b:1[1 0] c>a:0[0 1] c>b:2.5[0 1]" {
		t.Errorf("wrote %q, and read %s", file.String(), speltEdges(edited))
	}
	_, err := datasets.ReadEdited(strings.NewReader(strings.Replace(want, "2.5", "9", 1)), g)
	fx.Fails(t, err, `line 2: in this graph an inserted link's weight is 2.5, not "9"`)
}

func TestAnEditedArchiveKeepsItsOwnEdgeData(t *testing.T) {
	g := fx.Must(graphs.New(graphs.Data{
		Nodes: 3, Reading: everything, Links: []graphs.Link{{V: 1}}, Weights: []float32{1}, Attributes: [][]float32{{1}},
	}))
	arrays := paidArrays()
	if edited := fx.Must(datasets.ReadEdited(strings.NewReader(string(zipped(arrays))), g)); speltEdges(edited) != wantedEdges {
		t.Errorf("got %s", speltEdges(edited))
	}
	for _, name := range []string{"edge_weight", "edge_attr"} {
		delete(arrays, name)
		_, err := datasets.ReadEdited(strings.NewReader(string(zipped(arrays))), g)
		fx.Fails(t, err, name)
	}
}

func FuzzEdgeColumns(f *testing.F) {
	f.Add(payments, "amount", "kind")
	f.Add("a b {'weight': 2, 'k': 'x, y'}\nb c {}\n", "", "k=x, y")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, edges, weight, attribute string) {
		options := datasets.File{Directed: true, Weighted: true, WeightColumn: weight, EdgeAttributes: []string{attribute}}
		if g, err := loadText(dir, options, edges, ""); err == nil && fx.Must(graphs.New(g.Data())).NumEdges() != g.NumEdges() {
			t.Errorf("got %s", speltEdges(g))
		}
	})
}
