package datasets_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"pgregory.net/rapid"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/table"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func written(dir, name, content string) string {
	path := filepath.Join(dir, name)
	fx.Must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// loadText reads an edge list, with a node table unless that is empty.
func loadText(dir string, f datasets.File, edges, nodes string) (*graphs.Graph, error) {
	if f.Path = written(dir, "edges.csv", edges); nodes != "" {
		f.NodeTable = written(dir, "nodes.csv", nodes)
	}
	return f.Load(context.Background())
}

// spelt writes a graph out, but for its split.
func spelt(g *graphs.Graph) string {
	var parts []string
	for v := range g.NumNodes() {
		part := g.ID(v)
		if label := g.Labels()[v]; label != graphs.Unlabelled {
			part += ":" + g.Classes()[label]
		}
		if !hasNote(g, "no features") {
			part += fmt.Sprint(g.Features().Select([]int{v}).Dense())
		}
		parts = append(parts, part)
	}
	for l := range g.Links() {
		parts = append(parts, g.ID(l.U)+"-"+g.ID(l.V))
	}
	return strings.Join(parts, " ")
}

func hasNote(g *graphs.Graph, text string) bool {
	return slices.ContainsFunc(g.Notes(), func(note string) bool { return strings.Contains(note, text) })
}

func ExampleFile() {
	dir := fx.Must(os.MkdirTemp("", ""))
	defer os.RemoveAll(dir)
	g, _ := datasets.File{
		Path:      written(dir, "links.csv", "source,target,weight\nAna,Bo,2\nBo,Cy,5\nCy,Cy,1\n"),
		NodeTable: written(dir, "people.csv", "Our club\nID;Age;Town;Label\nAna;31,5;Ely;red\nBo;40;Rye;blue\nCy;28;Ely;\n"),
	}.Load(context.Background())
	fmt.Println(strings.Join(g.Notes(), "\n"))
	fmt.Println(g.Cleaning())
	// Output:
	// people.csv has a header on line 2; rows skipped above the table: 1
	// ids are in the column "ID"
	// labels are in the column "Label"
	// the classes are "blue", "red"
	// unlabelled nodes: 1, written as ""
	// features are in "Age"
	// these columns are ignored: "Town"
	// links.csv has a header on line 1
	// links lead from the column "source" to "target"
	// there is no split: each class is split 60/20/20 at random, with split seed 0
	// these columns of links.csv are ignored: "weight"
	// the graph is read as undirected and unweighted, without repeats or self-loops
	// 1 self-loops dropped, 0 repeats dropped, 2 links mirrored, 2 weights ignored
}

var savedEdges = []string{
	"source,target\n1,2\n2,30\n",
	"1 2\n2 30",
	"\ufeffTo;Note;From\r\n2;a, b;1\r\n;;\r\n30;;2\r\n",
	"# Directed graph, with a \" in its name\n# FromNodeId\tToNodeId\n1\t2\n% more\n2\t30\n",
	"Links from source to target\n\nsource,target\n1,2\n2,30\n",
	"My own nice graph\n  1   2\n  2\t 30 \n",
	"sep=|\n\"Source\"|\"Target\"\r\"1\"|\"2\"\r2|30\r",
	"1 2 {'weight': 1, 'kind': 'a'}\n2 30 {'weight': 2, 'kind': 'b'}\n",
	"1 2 0,5\n2 30 1,5\n",
	",paper,cites\n0,1,2\n1,2,30\n",
	"#weight,source,target\n1,1,2\n0,1,30\n2,2,30\n#end\n",
	"\xff\xfe1\x00,\x002\x00\n\x002\x00,\x003\x000\x00",
}

func TestEdgeListsAsPeopleSaveThem(t *testing.T) {
	for _, text := range savedEdges {
		for _, nodes := range []string{"", "id\n1\n2\n30\n"} {
			if g, err := loadText(t.TempDir(), datasets.File{}, text, nodes); err != nil || spelt(g) != "1 2 30 1-2 2-30" {
				t.Errorf("%q with %q: got %v, %v", text, nodes, g, err)
			}
		}
	}
}

var savedNodes = []string{
	"id,x,y,label\na,1.5,0,2\nb,-1.125,1,10\nc,0,1,\n",
	"Label;X;Y1;Node ID;Note\n2;1,5;FALSE;a;one\n10;-1,125;TRUE;b;2\nNaN;0;TRUE;c;three\n",
	"a\t1.5\t0\t2\nb\t-1.125\t1\t10\nc\t0\t1\t-1\n",
	"node_id\tfeature\tlabel\na\t1.5,0\t2.0\nb\t-1.125,1\t10.0\nc\t0,1\t\n",
	",id,vector,label,\n0,a,\"[1.5, 0]\",2,\n1,b,\"[-1.125, 1]\",10,\n2,c,\"[0, 1]\",NA,\n,,,,\n",
	",x,y1,class\na,15e-1,0,2\nb,-1.125,1,10\nc,0,1,?\n",
}

func TestNodeTablesAsPeopleSaveThem(t *testing.T) {
	for _, text := range savedNodes {
		g, err := loadText(t.TempDir(), datasets.File{}, "person,friend\na,b\n", text)
		if err != nil || spelt(g) != "a:2[1.5 0] b:10[-1.125 1] c[0 1] a-b" || g.Classes()[0] != "2" {
			t.Errorf("%q: got %v, %v", text, g, err)
		}
	}
}

func TestAMissingLastCellDoesNotChangeTheSeparator(t *testing.T) {
	g, err := loadText(t.TempDir(), datasets.File{}, "a,b\n", "a;1;2,5;x\nb;2;3,5;\nc;3;1,5;y\n")
	if err != nil || spelt(g) != "a:x[1 2.5] b[2 3.5] c:y[3 1.5] a-b" {
		t.Errorf("got %v, %v", g, err)
	}
}

func TestIDsAndLabelsAreAnyText(t *testing.T) {
	for _, c := range []struct {
		options            datasets.File
		edges, nodes, want string
	}{
		{edges: "#go,#c\n#c,%d\n", want: "#go #c %d #go-#c #c-%d"},
		{edges: "a,b\nfrom,to\n", nodes: "id\na\nb\nfrom\nto", want: "a b from to a-b from-to"},
		{edges: "7,007\n", nodes: "id,label\n7,-1\n007,1", want: "7:-1 007:1 7-007"},
		{edges: "2.0,0.000e+00\n", nodes: "id,x,label\n2,5,a\n0,6,b\n1,7,None", want: "0:b[6] 1:None[7] 2:a[5] 0-2"},
		{edges: "1,2\n", nodes: "id\n1.0\n2.0", want: "1.0 2.0 1.0-2.0"},
		{edges: "New York,Los Angeles\n", want: "New York Los Angeles New York-Los Angeles"},
		{datasets.File{Verbatim: true}, "a,A\n", "id,label\na,NA\nA,na\nTotal,0.5", "a:NA A:na Total:0.5 a-A"},
		{datasets.File{Unlabelled: "-1"}, "a,b\n", "id,label\na,-1\nb,0\nc,1", "a b:0 c:1 a-b"},
		{datasets.File{IDColumn: "k", LabelColumn: "c", IgnoreColumns: []string{"z"}}, "a,b\n", "id,k,x,z,c\n8,a,1,,u\n9,b,2,3,v", "a:u[1] b:v[2] a-b"},
		{datasets.File{IgnoreColumns: []string{"split"}}, "a,b\n", "id,split\na,1\nb,2", "a b a-b"},
		{edges: "source,target\n", nodes: "id\na", want: "a"},
		{datasets.File{FeatureColumns: []string{"z", "x"}}, "a,b\n", "id,x,w,z\na,1,2,3\nb,4,5,6", "a[3 1] b[6 4] a-b"},
		{datasets.File{SourceColumn: "p", TargetColumn: "q"}, "n,q,p\n0,a,b\n", "", "b a b-a"},
	} {
		if g, err := loadText(t.TempDir(), c.options, c.edges, c.nodes); err != nil || spelt(g) != c.want {
			t.Errorf("%q with %q: got %v, %v; want %s", c.edges, c.nodes, g, err, c.want)
		}
	}
}

func TestBadTextNamesItsFileLineAndCause(t *testing.T) {
	const ab = "a,b\n"
	for cause, texts := range map[string][2]string{
		`edges.csv: line 3: the id "z" is not in the column "id" of nodes.csv`: {"source,target\na,b\na,z", "id\na\nb"},
		`edges.csv: line 1: the id "y" is not`:                                 {"y,b\na,b", "id\na\nb"},
		"edges.csv: line 3 has 1 fields":                                       {"1,2\n2,3\n4\n"},
		"edges.csv: line 1 has 3 fields":                                       {"1,2,3\n2,3\n4,5\n"},
		"edges.csv: line 2: an id is empty":                                    {"source,target\n,b"},
		`edges.csv: line 2: the weight "NaN"`:                                  {"source,target,weight\na,b,NaN"},
		"edges.csv: line 2 is not UTF-8":                                       {"a,b\nb,caf\xe9"},
		"edges.csv: line 2: extraneous or missing \"":                          {"a,b\n\"b,c\nc,d\n"},
		`edges.csv: line 2: the id "ana" looks like "Ana" on line 1`:           {"Ana,Bo\nana,Bo"},
		"edges.csv: line 2 could be a comment":                                 {"a,b\n#c,b\n"},
		`edges.csv: line 2 has the word "NaN"`:                                 {"1,2\n2,NaN\n3,1"},
		"edges.csv: line 4 looks like a header":                                {"a,b\nb,c\nc,from\nfrom,to\nto,a"},
		"edges.csv: line 3: the header comes again":                            {"from,to\na,b\nfrom,to\nb,c"},
		"edges.csv: line 1 could be a header":                                  {"who,whom\na,b\nb,c"},
		`edges.csv: line 2 has the word "id"`:                                  {"from,to\nid,number\n1,2\n2,3\n"},
		"edges.csv: give File.SourceColumn and File.T":                         {"n,p,q\n0,1,2\n"},
		"edges.csv: there are no links":                                        {"", "id\na"},
		"is not a matrix":                                                      {"0,1,0,0,1\n1,0,0,0,0\n"},
		"Matrix Market format is not supported":                                {"%%MatrixMarket matrix coordinate real general\n5 5 1\n1 2 1\n"},
		`nodes.csv: line 3: "NaN" in the column "x"`:                           {ab, "id,x\na,1\nb,NaN"},
		`nodes.csv: line 2: "" in the column "x"`:                              {ab, "id,x\na,\nb,1"},
		`nodes.csv: line 2: "1e39"`:                                            {ab, "id,x\na,1e39\nb,1"},
		`nodes.csv: line 2: "1 234,5"`:                                         {ab, "id;x\na;1 234,5\nb;2 000,5"},
		`nodes.csv: line 2: the mark in "1,234"`:                               {ab, "id;x\na;1,234\nb;2"},
		`nodes.csv: line 3: the mark in "1.200"`:                               {ab, "id;x;z\na;0,5;1\nb;2;1.200"},
		"nodes.csv: line 3 has 4 fields":                                       {ab, "id,x,label\na,1,u\nb,1,5,v"},
		"nodes.csv: line 4 has 2 fields":                                       {ab, "id,x,label\n\"a\nb\",1,u\nb,v"},
		`nodes.csv: line 3: the column "x" lists 2 numbers`:                    {ab, "id;x\na;1,0,1\nb;1,0"},
		`nodes.csv: line 4: the id "a" is on line 2 too`:                       {ab, "id\na\nb\na"},
		`nodes.csv: line 2: the label "red" looks like "Red"`:                  {ab, "id,label\na,red\nb,Red"},
		"nodes.csv: line 2: the label NA could be":                             {ab, "id,label\na,NA\nb,EU"},
		"nodes.csv: line 2: the label -1 could be":                             {ab, "id,label\na,-1\nb,0\nc,1"},
		"nodes.csv: line 2: the label 0.5 looks like a measurement":            {ab, "a,1,1\nb,2,0.5"},
		"nodes.csv: line 4 could be a row of totals":                           {ab, "id,x\na,1\nb,2\nTotal,3"},
		"nodes.csv: line 1 could be a header":                                  {ab, "who,team\na,u\nb,v"},
		`give File.IDColumn one of "name", "x", "label"`:                       {ab, "name,x,label\na,1,u\nb,2,v"},
		`two columns are named "label"`:                                        {ab, "id,label,label\na,u,v"},
		`nodes.csv: line 2: the split is "tset"`:                               {ab, "id,label,split\na,u,tset"},
		`node "b" in test, but it has no label`:                                {ab, "id,label,split\na,u,train\nb,,test"},
		`node "a" in train and again in test`:                                  {ab, "id,label,train_mask,test_mask\na,u,1,1"},
	} {
		_, err := loadText(t.TempDir(), datasets.File{}, texts[0], texts[1])
		fx.Fails(t, err, "datasets: ", cause)
	}
}

func TestATablesSplitFollowsItsNodes(t *testing.T) {
	for _, nodes := range []string{
		"id,label,Split\n2,u,Train\n0,v,test\n1,u,validation\n3,u,\n",
		"id,label,train_mask,val_mask,test_mask\n2,u,True,0,0\n0,v,False,0,1\n1,u,0,1,0\n3,u,0,0,0\n",
	} {
		if g := fx.Must(loadText(t.TempDir(), datasets.File{}, "0,1", nodes)); fmt.Sprint(g.Split()) != "{[2] [1] [0]}" || !hasNote(g, "no features") {
			t.Errorf("%q: got %v, %q", nodes, g.Split(), g.Notes())
		}
	}
}

func TestASelfLoopAndARepeatAreReportedAndChangeNoModel(t *testing.T) {
	load := func(edges string) *graphs.Graph {
		return fx.Must(loadText(t.TempDir(), datasets.File{}, edges, "id,x,label\na,1,u\nb,2,v\nc,4,u"))
	}
	clean, messy := load("a,b\nb,c\nc,a"), load("a,b\nb,b\nb,c\nc,a\na,b")
	if want := (graphs.Cleaning{SelfLoops: 1, Repeats: 1, Mirrored: 3}); messy.Cleaning() != want {
		t.Errorf("got %v, want %v", messy.Cleaning(), want)
	}
	for _, a := range fx.Architectures {
		logits := func(g *graphs.Graph) []float32 {
			return fx.Must(fx.Must(fx.Must(gnn.Untrained(a, g, gnn.Raw, 0)).On(g)).Predict(device.Job{})).Logits
		}
		fx.Near(t, gnn.Name(a), logits(messy), logits(clean), 0)
	}
}

func gzipped(chunk []byte, times int) string {
	var file bytes.Buffer
	w := fx.Must(gzip.NewWriterLevel(&file, gzip.BestCompression))
	fx.Must(w.Write(chunk))
	fx.Must(0, w.Close())
	return strings.Repeat(file.String(), times)
}

func TestGzipAndItsLimits(t *testing.T) {
	load := func(name, content string) (*graphs.Graph, error) {
		return datasets.File{Path: written(t.TempDir(), name, content)}.Load(t.Context())
	}
	whole := gzipped([]byte("1,2\n"), 1)
	if got := spelt(fx.Must(load("e.CSV.GZ", whole))); got != "1 2 1-2" {
		t.Errorf("got %s", got)
	}
	_, err := load("cut.gz", whole[:len(whole)-3])
	fx.Fails(t, err, "cut.gz", "damaged")
	_, err = load("bomb.gz", gzipped(make([]byte, 1<<20), 300))
	fx.Fails(t, err, "bomb.gz", "expands to over")
	_, err = load("line.csv", "1,2\n"+strings.Repeat(",", 17<<20))
	fx.Fails(t, err, "line.csv: line 2: it is over the limit of 16 MB")
	_, err = load("books.gexf.gz", whole)
	fx.Fails(t, err, "books.gexf.gz", "GEXF format is not supported")
	huge := written(t.TempDir(), "huge.csv", "")
	fx.Must(0, os.Truncate(huge, table.MaxBytes+1))
	_, err = datasets.File{Path: huge}.Load(t.Context())
	fx.Fails(t, err, "huge.csv", "limit of 2 GB")
}

func TestFeatureLists(t *testing.T) {
	load := func(lists string) (*graphs.Graph, error) {
		return loadText(t.TempDir(), datasets.File{FeatureFile: written(t.TempDir(), "f.json", lists)}, "a,b", "")
	}
	if got := spelt(fx.Must(load(`{"b": [], "a": [2, 0, 2]}`))); got != "a[1 0 1] b[0 0 0] a-b" {
		t.Errorf("got %s", got)
	}
	for lists, cause := range map[string]string{
		`{"a": [1]}`: `"b" has no features`, `{"a": [1], "b": [], "c": []}`: `no node "c"`,
		`{"a": [0.5], "b": []}`: "list of feature numbers", `{"a": [4000000000], "b": []}`: "over the limit",
	} {
		_, err := load(lists)
		fx.Fails(t, err, "f.json", cause)
	}
}

// The counts were computed from the files by other means.
func TestPublicGraphsHaveTheirCounts(t *testing.T) {
	dir := filepath.Join(os.Getenv(datasets.Env), "other")
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("skipped: needs the folder \"other\" under %s", datasets.Env)
	}
	t.Chdir(dir)
	geomGCN := func(name, ending string) datasets.File {
		return datasets.File{Path: name + "/out1_graph_edges.txt", NodeTable: name + "/out1_node_feature_label.txt" + ending, SplitFile: name + "/" + name + "_split_0.6_0.2_0.npz"}
	}
	twitch := datasets.File{
		Path: "twitch_ptbr/PTBR_edges.csv", NodeTable: "twitch_ptbr/PTBR_target.csv", FeatureFile: "twitch_ptbr/PTBR.json", IDColumn: "new_id", LabelColumn: "mature",
	}
	// Nodes, edges, intra, inter, classes, features, non-zeros, self-loops and the largest degree; then the split, or the largest component.
	for want, f := range map[string]datasets.File{
		"2995 16316 12866 3450 7 2879 151171 0 246; 2810 15962":    {Path: "cora_ml/cora_ml.npz"},
		"1490 33430 30280 3150 2 1490 1490 3 351; 1222 33428":      {Path: "polblogs/polblogs.npz"},
		"183 558 34 524 5 1703 15266 16 104; 87 59 37":             geomGCN("texas", ""),
		"2277 62742 14426 48316 5 2325 29157 50 732; 1092 729 456": geomGCN("chameleon", ".gz"),
		"2708 10556 8550 2006 7 1433 49216 0 168; 2485":            {Path: "cora_linqs/cora.cites", NodeTable: "cora_linqs/cora.content.gz"},
		"105 882 742 140 3 105 105 0 25; 105 882":                  {Path: "polbooks/polbooks.gml"},
		"1912 62598 35734 26864 2 3169 38019 0 767;":               twitch,
	} {
		g := fx.Must(f.Load(t.Context()))
		s, part := g.Summary(), g.LargestComponent().Summary()
		got := fmt.Sprint(s.Nodes, s.Edges, s.IntraClassEdges, s.InterClassEdges, s.Classes, s.Features, g.Features().Stored(), g.Cleaning().SelfLoops, slices.Max(g.Degrees()))
		if f.SplitFile != "" {
			got += "; " + fmt.Sprint(s.Train, s.Val, s.Test)
		} else {
			got += "; " + fmt.Sprint(part.Nodes, part.Edges)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", f.Path, got, want)
		}
	}
}

var anyID = rapid.Map(rapid.StringOfN(rapid.RuneFrom([]rune("ab1 ,;|\t\n\"'=+-@#%<&_é")), 1, 5, -1), strings.TrimSpace).
	Filter(func(id string) bool { return id != "" })

func TestAnyIDsComeThroughTablesAndFlips(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		ids, separator := rapid.SliceOfNDistinct(anyID, 2, 6, rapid.ID).Draw(t, "ids"), rapid.SampledFrom([]string{",", ";", "\t", " "}).Draw(t, "separator")
		quoted := func(id string) string { return `"` + strings.ReplaceAll(id, `"`, `""`) + `"` }
		edges, nodes := "source"+separator+"target\n", "id"+separator+"x\n"
		for v, id := range ids {
			edges, nodes = edges+quoted(ids[0])+separator+quoted(id)+"\n", nodes+fmt.Sprintf("%s%s%d\n", quoted(id), separator, v)
		}
		g := fx.Must(loadText(dir, datasets.File{}, edges, nodes))
		if !slices.Equal(g.Data().IDs, ids) || g.Degree(0) != len(ids)-1 {
			t.Fatalf("got %s", spelt(g))
		}
		flips := g.Toggle([]graphs.Link{{U: 0, V: 1}, {U: len(ids) - 2, V: len(ids) - 1}}[:min(2, len(ids)-1)])
		var file strings.Builder
		fx.Must(0, datasets.WriteFlips(&file, g, flips))
		for _, row := range fx.Must(csv.NewReader(strings.NewReader(file.String())).ReadAll()) {
			if strings.ContainsAny(row[0][:1], "=+-@") && strings.Trim(row[0][1:], "1") != "" {
				t.Fatalf("a spreadsheet would run %q", row[0])
			}
		}
		if again := fx.Must(datasets.ReadFlips(strings.NewReader(file.String()), g)); !reflect.DeepEqual(again, flips) {
			t.Fatalf("%q gave %v, not %v", file.String(), again, flips)
		}
	})
}

func TestAnyGonumGraph(t *testing.T) {
	source := simple.NewWeightedDirectedGraph(0, 0)
	for _, e := range [][3]int{{5, -2, 3}, {-2, 5, 1}, {5, 9, 1}, {9, -2, 0}} {
		source.SetWeightedEdge(source.NewWeightedEdge(simple.Node(e[0]), simple.Node(e[1]), float64(e[2])))
	}
	labels := map[int64]string{5: "NA", 9: "EU"}
	g := fx.Must(datasets.Gonum{
		Graph: source, Label: func(n graph.Node) string { return labels[n.ID()] }, Features: func(n graph.Node) []float32 { return []float32{float32(n.ID())} },
	}.Convert())
	if spelt(g) != "-2[-2] 5:NA[5] 9:EU[9] -2-5 5-9" || g.Cleaning() != (graphs.Cleaning{Mirrored: 1, Weights: 1, ZeroWeights: 1}) {
		t.Errorf("got %s, %q", spelt(g), g.Notes())
	}
	if bare := fx.Must(datasets.Gonum{Graph: source}.Convert()); spelt(bare) != "-2 5 9 -2-5 5-9" {
		t.Errorf("got %s", spelt(bare))
	}
	_, err := datasets.Gonum{Graph: simple.NewUndirectedGraph()}.Convert()
	fx.Fails(t, err, "needs 1 to")
}

func FuzzEdgeListAndNodeTable(f *testing.F) {
	for _, edges := range savedEdges {
		f.Add(edges, "")
	}
	for _, nodes := range savedNodes {
		f.Add("a,b", nodes)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, edges, nodes string) {
		g, err := loadText(dir, datasets.File{}, edges, nodes)
		if err != nil {
			fx.Fails(t, err, ".csv: ")
		} else if lines := strings.Count(edges, "\n") + strings.Count(edges, "\r") + 1; g.NumLinks() > lines || len(g.NodesByID()) != g.NumNodes() {
			t.Errorf("got %s", spelt(g))
		}
	})
}
