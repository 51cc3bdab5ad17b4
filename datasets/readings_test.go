package datasets_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

// dozen returns a table of 12 rows under a header.
func dozen(header string, row func(v int) string) string {
	for v := range 12 {
		header += "\n" + row(v)
	}
	return header
}

func tree(v int) string { return []string{"ash", "elm", "yew"}[v/4] }

var ring = dozen("source,target", func(v int) string { return fmt.Sprint(v, ",", (v+1)%12) })

func TestEachReadingOfADoubtfulFileHasItsOption(t *testing.T) {
	type reading struct {
		options datasets.File
		want    string
	}
	for _, c := range []struct {
		edges, nodes, doubt string
		readings            []reading
	}{
		{"0,1\n0,2\n1,3\n", "", "File.SourceColumn 0 and File.TargetColumn 1, or give File.Verbatim", []reading{
			{datasets.File{SourceColumn: "0", TargetColumn: "1"}, "0 1 2 3 0-2 1-3"},
			{datasets.File{Verbatim: true}, "0 1 2 3 0-1 0-2 1-3"},
		}},
		{"0 5 6\n1 6 7\n2 5 7\n", "", "could count the rows", []reading{
			{datasets.File{SourceColumn: "column2", TargetColumn: "column3"}, "5 6 7 5-6 5-7 6-7"},
			{datasets.File{Verbatim: true}, "0 1 2 5 6 0-5 1-6 2-5"},
		}},
		{"fox,eats,hen\nhen,eats,worm\n", "", "could follow the ends", []reading{
			{datasets.File{SourceColumn: "column1", TargetColumn: "column3"}, "fox hen worm fox-hen hen-worm"},
		}},
		{"from,to\n0,1\n1,2\n", ",member,label\n0,2,u\n1,0,v\n2,1,v\n", `File.IDColumn "column1" or File.IDColumn "member"`, []reading{
			{datasets.File{IDColumn: "member"}, "0:v 1:v 2:u 0-1 1-2"},
			{datasets.File{IDColumn: "column1"}, "0:u[2] 1:v[0] 2:v[1] 0-1 1-2"},
		}},
		{"a,b\n", "id,label,class\na,u,p\nb,v,p\n", "File.LabelColumn", []reading{
			{datasets.File{LabelColumn: "class"}, "a:p b:p a-b"},
		}},
		{"a,b\n", "id,x\na,3\nb,\nc,5", "File.FillMissing", []reading{
			{datasets.File{FillMissing: "zero"}, "a[3] b[0] c[5] a-b"},
			{datasets.File{FillMissing: "mean"}, "a[3] b[4] c[5] a-b"},
		}},
		{"a,b\nb,lost\n", "id\na\nb", "File.DropUnknownIDs", []reading{{datasets.File{DropUnknownIDs: true}, "a b a-b"}}},
		{"Ren\xe9e,\x8aime\n", "", "File.Encoding", []reading{{datasets.File{Encoding: "windows-1252"}, "Renée Šime Renée-Šime"}}},
		{"a,b\n", "id,is_train\na,1\nb,0", "half of a split", []reading{
			{datasets.File{FeatureColumns: []string{"is_train"}}, "a[1] b[0] a-b"},
		}},
		{edges: "Mary Ann x {}\nJo Beth x {}\n", doubt: "if ids hold spaces"},
		{edges: "(0, 0) (0, 1)\n(0, 1) (1, 1)\n", doubt: "if ids hold spaces"},
		{edges: "0 1 1\n1 0 0\n1 0 0\n", doubt: "could be a matrix"},
		{edges: "a 2\nb {}\nc {}\nb 0\n", doubt: "adjacency list format is not supported"},
		{edges: ",,w,t\n0,1,2,3\n", doubt: "File.SourceColumn"},
		{edges: ring, nodes: dozen("Id,Label", func(v int) string { return fmt.Sprint(v, ",name", v) }), doubt: "File.LabelColumn"},
		{edges: ring, nodes: dozen("id,user", func(v int) string { return fmt.Sprint(v, ",", 11-v) }), doubt: "File.IDColumn"},
		{edges: ring, nodes: dozen("id,y,label", func(v int) string { return fmt.Sprint(v, ",", v/4, ",", tree(v)) }), doubt: "give them away"},
		{edges: ring, nodes: dozen("id,is_ash,label", func(v int) string { return fmt.Sprint(v, ",", v < 4, ",", tree(v)) }), doubt: "give them away"},
		{edges: "a,b\n", nodes: "id,label,fold\na,u,spare\nb,v,train\nc,u,test", doubt: `the split is "spare"`},
	} {
		_, err := loadText(t.TempDir(), datasets.File{}, c.edges, c.nodes)
		fx.Fails(t, err, c.doubt)
		for _, r := range c.readings {
			if g, err := loadText(t.TempDir(), r.options, c.edges, c.nodes); err != nil || spelt(g) != r.want {
				t.Errorf("%q with %+v: got %v, %v; want %s", c.edges, r.options, g, err, r.want)
			}
		}
	}
}

func TestFormatsAreReadByTheirRules(t *testing.T) {
	for _, c := range [][3]string{
		{"0 1\n1 2\n", "", "0 1 2 0-1 1-2"},
		{"0,1\n1,0\n1,2\n", "", "0 1 2 0-1 1-2"},
		{",0,1\n0,4,5\n1,5,6\n", "", "4 5 6 4-5 5-6"},
		{"Mary Ann,Jo,{'weight': 2, 'k': 1}\nJo,Al B,{}\n", "", "Mary Ann Jo Al B Mary Ann-Jo Jo-Al B"},
		{"\"V1\" \"V2\"\n\"1\" 7 8\n\"2\" 8 9\n", "\"x\" \"label\"\n\"7\" 1 \"u\"\n\"8\" 2 \"v\"\n\"9\" 3 \"u\"\n", "7:u[1] 8:v[2] 9:u[3] 7-8 8-9"},
		{":TYPE,:END_ID(P),:START_ID(P)\nLIKES,b,a\n", "age:int,key:ID(P),:LABEL\n3,a,Cat\n4,b,Dog\n", "a:Cat[3] b:Dog[4] a-b"},
		{"node_id\tnode_id\n0\t1\n", "node_id\tfeature(feature_amount:3)\tlabel\n1\t3,0,3\t1\n0\t2\t0\n", "0:0[0 0 1 0] 1:1[1 0 0 1] 0-1"},
		{"a,b\n", "id,soil,x,is_valid\na,sand,5,1\nb,clay,6,0\nc,,7,1\nd,sand,8,1", "a[0 1 5 1] b[1 0 6 0] c[0 0 7 1] d[0 1 8 1] a-b"},
	} {
		if g, err := loadText(t.TempDir(), datasets.File{}, c[0], c[1]); err != nil || spelt(g) != c[2] {
			t.Errorf("%q with %q: got %v, %v; want %s", c[0], c[1], g, err, c[2])
		}
	}
}

func TestNamesAndCopiesOfTheLabelAreNeitherClassesNorFeatures(t *testing.T) {
	nodes := dozen("Id,Label,class,soil,latin", func(v int) string {
		return fmt.Sprintf("%d,name%[1]d,%s,%s,%[2]sus", v, tree(v), []string{"sand", "clay"}[v%2])
	})
	g := fx.Must(loadText(t.TempDir(), datasets.File{}, ring, nodes))
	if got := fmt.Sprint(g.Classes(), g.FeatureNames()); got != "[ash elm yew] [soil=clay soil=sand]" {
		t.Errorf("got %s", got)
	}
}

func TestIDsAfterAnIndexAreNoFeature(t *testing.T) {
	nodes := dozen("", func(v int) string { return fmt.Sprintf("%d,%[1]d.0,5,%s", v, tree(v)) })
	if got := fx.Must(loadText(t.TempDir(), datasets.File{}, ring, nodes)).Features().Dense(); !slices.Equal(got, slices.Repeat([]float32{5}, 12)) {
		t.Errorf("got %v", got)
	}
}

func TestASplitUnderAnotherNameIsNoFeature(t *testing.T) {
	for _, nodes := range []string{
		"id,label,is_train,In Test Set\na,u,1,0\nb,v,0,1\nc,u,1,0\nd,v,0,0",
		"id,label,subset\na,u,Training\nb,v,holdout\nc,u,Training\nd,v,",
	} {
		g := fx.Must(loadText(t.TempDir(), datasets.File{}, "a,b", nodes))
		if fmt.Sprint(g.Split()) != "{[0 2] [] [1]}" || !hasNote(g, "no features") {
			t.Errorf("%q: got %v, %q", nodes, g.Split(), g.Notes())
		}
	}
}

func TestEveryFormOfWeightIsCounted(t *testing.T) {
	for _, edges := range []string{
		"from,to,weight\na,b,1\nb,c,2\nc,a,0.5", "a b 1.0\nb c 2\nc a 1.5", "a b {}\nb c {'weight': 12}\nc a {'k': 1, 'weight': 0.5}",
	} {
		if got := fx.Must(loadText(t.TempDir(), datasets.File{}, edges, "")).Cleaning(); got.Weights != 2 {
			t.Errorf("%q: got %v", edges, got)
		}
	}
}

func TestFeaturesInATableOfTheirOwn(t *testing.T) {
	load := func(features string) (string, error) {
		options := datasets.File{IDColumn: "tx", FeatureFile: written(t.TempDir(), "f.csv", features)}
		g, err := loadText(t.TempDir(), options, "7,8", "tx,class\n7,u\n8,v")
		if err != nil {
			return "", err
		}
		return spelt(g), nil
	}
	for _, features := range []string{"8,3,4\n7,1,2", "p,tx,q\n3,8.0,4\n1,7.0,2"} {
		if got, err := load(features); got != "7:u[1 2] 8:v[3 4] 7-8" {
			t.Errorf("%q: got %s, %v", features, got, err)
		}
	}
	_, err := load("8,3,4")
	fx.Fails(t, err, "f.csv", `"7" has no features`)
}

func TestASplitFileSaysWhatItNumbers(t *testing.T) {
	// The largest component is 1 to 4. Node 0 stands before it, and shifts its numbers.
	load := func(split, by string, first int) (string, error) {
		edges, nodes := "from,to", "id,label"
		for v := range 5 {
			nodes += fmt.Sprintf("\n%d,u", first+v)
			edges += fmt.Sprintf("\n%d,%d", first+v, first+min(v, 1))
		}
		options := datasets.File{SplitFile: written(t.TempDir(), "s.json", split), SplitBy: by}
		g, err := loadText(t.TempDir(), options, edges, nodes)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(g.LargestComponent().Split()), nil
	}
	const lists = `{"idx_train": [0, 1], "idx_val": [2], "idx_test": [3], "seed": 15}`
	for _, c := range []struct {
		split, by string
		first     int
		want      string
	}{
		{lists, "", 0, "File.SplitBy number or File.SplitBy component"},
		{lists, "component", 0, "{[0 1] [2] [3]}"},
		{lists, "number", 0, "{[0] [1] [2]}"},
		{`{"train": [1], "test": [4]}`, "", 0, "{[0] [] [3]}"},
		{`{"train": [1], "test": [4]}`, "component", 0, "does not fit the 4 nodes"},
		{`{"train_mask": [true, false, false, false], "test_mask": [0, 0, 0, 1]}`, "", 0, "{[0] [] [3]}"},
		{`{"train": [2], "test": [4]}`, "", 1, "File.SplitBy id"},
		{`{"train": [2], "test": [4]}`, "id", 1, "{[0] [] [2]}"},
		{`{"train": ["11"], "test": ["14"]}`, "", 10, "{[0] [] [3]}"},
		{`{"train": [11], "test": [99]}`, "", 10, `no node "99"`},
	} {
		if got, err := load(c.split, c.by, c.first); !strings.Contains(fmt.Sprint(got, err), c.want) {
			t.Errorf("%s by %q: got %s, %v; want %s", c.split, c.by, got, err, c.want)
		}
	}
}

// However pandas orders the rows and writes its index, a node gets its own label or the table is refused.
func TestAnIndexNeverMovesALabel(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		order := rapid.Permutation([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}).Draw(t, "order")
		header := rapid.SampledFrom([]string{",id,label", ",user,label", "id,user,label", "index,node,label", "Unnamed: 0,id,label"}).Draw(t, "header")
		nodes := dozen(header, func(row int) string { return fmt.Sprint(row, ",", order[row], ",", tree(order[row])) })
		g, err := loadText(dir, datasets.File{}, ring, nodes)
		if err != nil && strings.Contains(header, "user") && strings.Contains(err.Error(), "File.IDColumn") {
			return
		}
		if err != nil || !slices.Equal(g.Labels(), []int{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2}) {
			t.Fatalf("got %v, %v", g, err)
		}
	})
}

func FuzzFeatureAndSplitFiles(f *testing.F) {
	f.Add(`{"a": [1], "b": [], "c": [0]}`, `{"train": ["a"], "test": ["b"]}`)
	f.Add("a,1\nb,2\nc,3", `{"train_mask": [1, 0, 0], "idx_test": [1]}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, features, split string) {
		options := datasets.File{FeatureFile: written(dir, "f.txt", features), SplitFile: written(dir, "s.txt", split)}
		if g, err := loadText(dir, options, "b,c", "id,label\na,u\nb,v\nc,u"); err != nil {
			fx.Fails(t, err, ".txt: ")
		} else if s := g.Split(); g.CheckNodes(slices.Concat(s.Train, s.Val, s.Test)) != nil {
			t.Errorf("got %v", s)
		}
	})
}
