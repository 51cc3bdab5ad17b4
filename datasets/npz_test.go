package datasets_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestNumPysArchivesGiveTheReferenceGraph(t *testing.T) {
	want, _ := fx.Small()
	for name, note := range map[string]string{"nettack": `are ignored: "idx_to_node"`, "pyg": `"train_mask"`, "unusual": `"α", "b", "c"`} {
		g := fx.Must(datasets.File{Path: fx.Path("testdata/pyg/own/" + name + ".npz")}.Load(t.Context()))
		fx.Near(t, name, g.Features().Dense(), want.Features().Dense(), 0)
		if !slices.Equal(g.Data().Links, want.Data().Links) || !slices.Equal(g.Labels(), want.Labels()) || !hasNote(g, note) {
			t.Errorf("%s: got %+v, %q", name, g.Summary(), g.Notes())
		}
		if name != "nettack" && (!slices.Equal(g.Split().Train, want.Split().Train) || !slices.Equal(g.Split().Test, want.Split().Test)) {
			t.Errorf("%s: got the split %v", name, g.Split())
		}
	}
}

// npyOf returns an array of float64, whatever shape its header claims.
func npyOf(shape string, values ...float64) []byte {
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s), }\n", shape)
	return fx.Must(binary.Append(fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s", len(header), header), binary.LittleEndian, values))
}

type npyFiles map[string][]byte

func zipped(arrays npyFiles) []byte {
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	for name, data := range arrays {
		fx.Must(fx.Must(z.CreateHeader(&zip.FileHeader{Name: name + ".npy"})).Write(data))
	}
	fx.Must(0, z.Close())
	return file.Bytes()
}

func loadArrays(dir string, arrays npyFiles) (*graphs.Graph, error) {
	return datasets.File{Path: written(dir, "g.npz", string(zipped(arrays)))}.Load(context.Background())
}

func TestPlainArrays(t *testing.T) {
	for want, arrays := range map[string]npyFiles{
		"0 1 2 3 0-2 1-3":    {"edge_index": npyOf("2, 2", 0, 1, 2, 3)},
		"0 1 2 3 4 0-1 2-3":  {"edges": npyOf("2, 2", 0, 1, 2, 3), "num_nodes": npyOf("", 5)},
		"0:2 1 2 1-2":        {"edges": npyOf("2, 2", 0, 1, 1, 2), "edge_weight": npyOf("2,", 0, 3), "y": npyOf("3, 1", 2, -1, math.NaN())},
		"0:-1[7] 1:1[8] 0-1": {"adj": npyOf("2, 2", 0, 1, 0, 0), "labels": npyOf("2,", -1, 1), "x": npyOf("2,", 7, 8)},
		"0:0 1:1":            {"edge_index": npyOf("2, 0"), "y": npyOf("2,", 0, 1)},
	} {
		if g, err := loadArrays(t.TempDir(), arrays); err != nil || spelt(g) != want {
			t.Errorf("got %v, %v; want %s", g, err, want)
		}
	}
}

func TestBadArchivesNameTheirCause(t *testing.T) {
	link := npyOf("2, 1", 0, 1)
	csr := func(shape, indices []byte) npyFiles {
		return npyFiles{"adj_indptr": npyOf("3,", 0, 1, 1), "adj_indices": indices, "adj_data": npyOf("1,", 1), "adj_shape": shape}
	}
	for cause, arrays := range map[string]npyFiles{
		"claims the shape [2 2000000000]":            {"edge_index": npyOf("2, 2000000000", 0, 1)},
		"has 2e+09 where a number from 0 to 1048575": {"edge_index": npyOf("2, 1", 0, 2e9)},
		"fit the shape [2000000000 2000000000]":      csr(npyOf("2,", 2e9, 2e9), npyOf("1,", 1)),
		"has 7 where a number from 0 to 1":           csr(npyOf("2,", 2, 2), npyOf("1,", 7)),
		"is not a NumPy array":                       {"x": []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff")},
		"is damaged":                                 {"x": []byte("\x93NUMPY\x01\x00\x02\x00{}")},
		`"x" has NaN in row 1, column 0`:             {"edge_index": link, "x": npyOf("2, 1", 1, math.NaN())},
		"has 1 where a number from 0 to 0 belongs":   {"edge_index": link, "y": npyOf("1,", 0)},
		`"y" is for 3 nodes`:                         {"edge_index": link, "x": npyOf("2,", 1, 2), "y": npyOf("3,", 0, 1, 0)},
		"has 0.5 where a number from 0":              {"edge_index": npyOf("2, 1", 0, 0.5)},
		"not one-hot for node 0":                     {"edge_index": link, "y": npyOf("2, 2", 1, 1, 0, 1)},
		"has 1e+09 where a number from 0 to 9999":    {"edge_index": link, "y": npyOf("2,", 0, 1e9)},
		"does not fit 2 nodes":                       {"edge_index": link, "y": npyOf("2,", 0, 1), "train_mask": npyOf("1,", 1)},
		"has 9 where a number from 0 to 1":           {"edge_index": link, "y": npyOf("2,", 0, 1), "idx_test": npyOf("1,", 9)},
		`among the arrays ["arr_0"]`:                 {"arr_0": link},
	} {
		_, err := loadArrays(t.TempDir(), arrays)
		fx.Fails(t, err, "g.npz", cause)
	}

	var bomb bytes.Buffer
	z := zip.NewWriter(&bomb)
	fx.Must(z.CreateRaw(&zip.FileHeader{Name: "x.npy", Method: zip.Deflate, UncompressedSize64: 1 << 30}))
	fx.Must(0, z.Close())
	_, err := datasets.File{Path: written(t.TempDir(), "bomb.npz", bomb.String())}.Load(t.Context())
	fx.Fails(t, err, "expands to over")
}

func FuzzArrays(f *testing.F) {
	f.Add(npyOf("2, 1", 0, 1), npyOf("2, 1", 1, 2), npyOf("2,", 0, 1), npyOf("2,", 1, 0), false)
	f.Add(npyOf("3,", 0, 1, 1), npyOf("1,", 1), npyOf("1,", 1), npyOf("2,", 2, 2), true)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, a, b, c, d []byte, compressed bool) {
		arrays := npyFiles{"edge_index": a, "x": b, "y": c, "train_mask": d}
		if compressed {
			arrays = npyFiles{"adj_indptr": a, "adj_indices": b, "adj_data": c, "adj_shape": d}
		}
		if g, err := loadArrays(dir, arrays); err != nil {
			fx.Fails(t, err, "g.npz: ")
		} else if g.NumLinks() > len(a)+len(b) {
			t.Errorf("got %+v", g.Summary())
		}
	})
}

func TestOneEdgeAttributeMayBeAWeight(t *testing.T) {
	g := fx.Must(loadArrays(t.TempDir(), npyFiles{"edges": npyOf("3, 2", 0, 1, 1, 2, 2, 3), "edge_attr": npyOf("3, 1", 0, 1, 2.5)}))
	if g.NumLinks() != 3 || g.Cleaning().Weights != 2 || !hasNote(g, `ignored: "edge_attr"`) {
		t.Errorf("got %d links, %v, %q", g.NumLinks(), g.Cleaning(), g.Notes())
	}
}
