package datasets_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func npyWith(header string, values any) []byte {
	return fx.Must(binary.Append(fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s", len(header), header), binary.BigEndian, values))
}

func listOf(values ...float64) []byte { return npyOf(fmt.Sprint(len(values), ","), values...) }

func formOf(name string) []byte {
	return npyWith("{'descr': '|S3', 'fortran_order': False, 'shape': ()}", []byte(name))
}

func TestSciPysFormsAndAnyHeader(t *testing.T) {
	link := npyWith(`{"shape":(1L,2L),"fortran_order":False,"descr":">i2"}`, []int16{0, 1})
	for want, arrays := range map[string]npyFiles{
		"0 1 2 0-2": { // the two entries at 0,1 sum to 0
			"format": formOf("coo"), "shape": listOf(3, 3), "row": listOf(0, 2, 0), "col": listOf(1, 0, 1), "data": listOf(1, 1, -1),
		},
		"0[0 6] 1[5 7] 0-1": {
			"edges": link, "attr_format": formOf("csc"), "attr_shape": listOf(2, 2),
			"attr_indptr": listOf(0, 1, 3), "attr_indices": listOf(1, 0, 1), "attr_data": listOf(5, 6, 7),
		},
		"0:2 1 0-1": {
			"edges": link, "labels_shape": listOf(2, 3), "labels_indptr": listOf(0, 1, 1), "labels_indices": listOf(2), "labels_data": listOf(1),
		},
	} {
		if g, err := loadArrays(t.TempDir(), arrays); err != nil || spelt(g) != want {
			t.Errorf("got %v, %v; want %s", g, err, want)
		}
	}
	_, err := loadArrays(t.TempDir(), npyFiles{"shape": listOf(4e7, 4e7), "row": listOf(0), "col": listOf(1), "data": listOf(1)})
	fx.Fails(t, err, "claims 40000000 rows")
}

func TestAnEditedAdjacencyGivesFlips(t *testing.T) {
	clean := fx.Must(graphs.New(graphs.Data{Nodes: 3, Links: []graphs.Link{{U: 0, V: 1}, {U: 1, V: 0}}}))
	flipsTo := func(shape string, adjacency ...float64) (graphs.Flips, error) {
		return datasets.ReadFlips(bytes.NewReader(zipped(npyFiles{"adj": npyOf(shape, adjacency...)})), clean)
	}
	want := clean.Toggle([]graphs.Link{{U: 0, V: 1}, {U: 1, V: 2}})
	if got := fx.Must(flipsTo("3, 3", 0, 0, 0, 0, 0, 1, 0, 1, 0)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	_, err := flipsTo("2, 2", 0, 1, 1, 0)
	fx.Fails(t, err, "is for 2 nodes, but the graph has 3")
	_, err = flipsTo("3, 3", 0, 0, 0, 1, 0, 1, 0, 1, 0)
	fx.Fails(t, err, "1 one-way links")
}
