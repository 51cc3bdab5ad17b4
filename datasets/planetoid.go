package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

const planetoidURL = "https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data"

var planetoidParts = []string{"y", "ally", "ty", "test.index", "graph", "tx", "allx"}

// Check returns the folder that holds one of Downloaded whole. It downloads
// nothing: the error for a missing file wraps fs.ErrNotExist.
func (l Loader) Check(name string) (dir string, err error) {
	if dir, err = l.folder(); err != nil {
		return "", err
	}
	for _, part := range planetoidParts {
		file := "ind." + name + "." + part
		if _, err := planetoidFiles[file].read(filepath.Join(dir, file)); err != nil {
			return dir, err
		}
	}
	return dir, nil
}

// planetoid loads a graph with the public split of Yang, Cohen and Salakhutdinov (2016).
func (l Loader) planetoid(ctx context.Context, name string) (*graphs.Graph, error) {
	dir, err := l.folder()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, part := range planetoidParts {
		file := "ind." + name + "." + part
		data, err := l.fetch(ctx, filepath.Join(dir, file), cmp.Or(l.URL, planetoidURL)+"/"+file, planetoidFiles[file])
		if err != nil {
			return nil, err
		}
		files[part] = data
	}
	title := map[string]string{"cora": "Cora", "citeseer": "CiteSeer", "pubmed": "PubMed"}[name]
	g, err := assemblePlanetoid(title, files)
	if err != nil {
		return nil, fmt.Errorf("datasets: reading %s: %w", title, err)
	}
	return g.Settled(), nil // as in PyG, the files' repeats and self-loops are no part of the data set
}

func assemblePlanetoid(name string, files map[string][]byte) (*graphs.Graph, error) {
	const validationNodes = 500
	firstX, err1 := decode(files["allx"], toFeatures)
	testX, err2 := decode(files["tx"], toFeatures)
	trainY, err3 := decode(files["y"], toLabels)
	firstY, err4 := decode(files["ally"], toLabels)
	testY, err5 := decode(files["ty"], toLabels)
	links, err6 := decode(files["graph"], toLinks)
	test, err7 := parseNumbers(files["test.index"])
	if err := errors.Join(err1, err2, err3, err4, err5, err6, err7); err != nil {
		return nil, err
	}

	// Row i of the test files belongs to node test[i]. CiteSeer's list has gaps:
	// as in PyG, those nodes get no features and class 0.
	nodes := slices.Max(test) + 1
	labels := slices.Concat(firstY, make([]int, nodes-len(firstY)))
	testRows := slices.Repeat([]int{-1}, nodes-len(firstY))
	for row, v := range test {
		labels[v], testRows[v-len(firstY)] = testY[row], row
	}
	features := firstX.Append(testX.Select(testRows))

	all := make([]int, len(trainY)+validationNodes)
	for v := range all {
		all[v] = v
	}
	split := graphs.Split{Train: all[:len(trainY)], Val: all[len(trainY):], Test: slices.Sorted(slices.Values(test))}
	return graphs.New(graphs.Data{Name: name, Nodes: nodes, Links: links, Features: features, Labels: labels, Split: split, Benchmark: true})
}

func parseNumbers(text []byte) (numbers []int, _ error) {
	for field := range strings.FieldsSeq(string(text)) {
		n, err := strconv.Atoi(field)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

var planetoidFiles = map[string]pinned{
	"ind.citeseer.allx":       {595021, "2ac30345d95c9ec933a817ee0bdd6a5f077f8c184a20e696910192d534414668"},
	"ind.citeseer.ally":       {55623, "f704b2d986dde6c2669934de1f3ae5696a6cf9455c0f6b2646a2d135ea0a1c95"},
	"ind.citeseer.graph":      {61987, "d79a4ef9d3e7169aee8946145f6b7306e35bc79bffad26346cfb94e10e9912a7"},
	"ind.citeseer.test.index": {5000, "2af990671580b6b2df5d158d1038f8292e30c9cd821b5453f399659b25b723d4"},
	"ind.citeseer.tx":         {260321, "539a8906a2da97628d212f2fdd668c109a8b3f0d36574b59e5d3fd5b5303da21"},
	"ind.citeseer.ty":         {24135, "55e5bd1ba1e733a04598753ad1a8d57957f4b8f89e74519f41f4f4938767e4ce"},
	"ind.citeseer.y":          {3014, "8ba87e515d8e3ee3cf52f6d2c5b86aa73f11ecad825a808455209ec26cd54924"},
	"ind.cora.allx":           {257305, "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543"},
	"ind.cora.ally":           {47959, "2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71"},
	"ind.cora.graph":          {59847, "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d"},
	"ind.cora.test.index":     {5000, "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875"},
	"ind.cora.tx":             {148025, "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a"},
	"ind.cora.ty":             {28135, "41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad"},
	"ind.cora.y":              {4054, "94465c14eb53e04ca262198dcbb2521ee8af60fb3f3d546cd6ca24a511b0e7d1"},
	"ind.pubmed.allx":         {7578385, "508e538e2abdccdd54c4d3e9f49d638b4af7107d85845f66ddea5a5152658b7e"},
	"ind.pubmed.ally":         {224739, "0c37bbe3b5014ec365e9d393cf4791925e5ed94fb194305d74f064a8d7b50f0e"},
	"ind.pubmed.graph":        {471808, "5b89f0036ca22909471f1e6558eb42fa06e0c730a577bde5b058b40638f81dc9"},
	"ind.pubmed.test.index":   {6000, "b101d421688bbaecbd82e8a18f1e282378d6830f3a37666f28ebc47f844341b5"},
	"ind.pubmed.tx":           {405505, "4eb5f5d0f30f26497eb0ac6ac9719d09c67e284f1ed0385c93f3ef27a671da3d"},
	"ind.pubmed.ty":           {12135, "ee2e0d4819d9fbcc403689c3bf2e49face401b605932f093bc58ab6461130fdd"},
	"ind.pubmed.y":            {854, "e6c807633307a07ed659249006536a147c7999c797f11a2560752990181b41b3"},
}
