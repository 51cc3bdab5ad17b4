package gnn_test

import (
	"bytes"
	"context"
	"encoding/json"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/pyg"
	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// export is one of the folders that python/tests/write_testdata.py writes.
type export string

func exports() (all []export) {
	for _, folder := range fx.Must(os.ReadDir(fx.Path("testdata/pyg/exports"))) {
		all = append(all, export(folder.Name()))
	}
	return all
}

func (e export) path(file string) string {
	return fx.Path(filepath.Join("testdata/pyg/exports", string(e), file))
}

func (e export) file() []byte { return fx.Must(os.ReadFile(e.path("model.safetensors"))) }
func (e export) graph() *graphs.Graph {
	return fx.Must(datasets.File{Path: e.path("graph.npz")}.Load(context.Background()))
}

// parts returns the weights and the recording's text.
func (e export) parts() (map[string]gnn.Tensor, string) {
	var sealed pyg.Sealed
	weights, _, err := tensorfile.Decode(e.file(), &sealed)
	return fx.Must(weights, err), string(sealed.Recording)
}

// sealed returns a file whose checksum fits its recording, as if the exporter had written it.
func sealed(weights map[string]gnn.Tensor, recording string) []byte {
	var compact, file bytes.Buffer
	_ = json.Compact(&compact, []byte(recording)) // the decoder must refuse what is not JSON
	metadata := pyg.Sealed{Recording: json.RawMessage(recording), Checksum: crc32.ChecksumIEEE(compact.Bytes())}
	if tensorfile.Encode(&file, weights, metadata) != nil {
		return nil
	}
	return file.Bytes()
}

func TestExportsGivePyGsOutput(t *testing.T) {
	fx.OnBackends(t, func(t *testing.T, job device.Job) {
		for _, e := range exports() {
			b := fx.Must(gnn.Open(e.file(), gnn.Known{}, e.graph()))
			want, _ := e.graph().Output()
			fx.Near(t, string(e), b.Model().Output(fx.Must(b.Predict(job))).Data, want, 1e-4)
		}
	})
}

func TestAnExportThatIsSavedAgainIsStillChecked(t *testing.T) {
	for _, e := range exports() {
		saved := encoded(fx.Must(gnn.Decode(e.file(), gnn.Known{})))
		g := fx.Must(gnn.Open(saved, gnn.Known{}, e.graph())).Graph()

		d := fx.Must(e.graph().ReadAs(g.Reading())).Data()
		d.Output[0]++
		_, err := gnn.Open(saved, gnn.Known{}, fx.Must(graphs.New(d)))
		fx.Fails(t, err, "differs by 1 from PyG's")
	}
}

func TestARecordedArchitectureCanBeTrainedAgainAndSaved(t *testing.T) {
	for _, e := range exports() {
		original := fx.Must(gnn.Open(e.file(), gnn.Known{}, e.graph()))
		training := gnn.Training{Epochs: 15, Scaling: gnn.Raw}
		m, history, err := training.Fit(t.Context(), original.Model().Architecture(), original.Graph(), device.Job{})
		if err != nil {
			t.Fatalf("%s: %v", e, err)
		}
		if slices.Min(history.TrainLoss[1:]) >= history.TrainLoss[0] {
			t.Errorf("%s does not learn: %v", e, history.TrainLoss)
		}
		b, again := fx.Must(m.On(e.graph())), fx.Must(gnn.Open(encoded(m), gnn.Known{}, e.graph()))
		fx.Near(t, string(e), fx.Must(again.Predict(device.Job{})).Logits, fx.Must(b.Predict(device.Job{})).Logits, 0)
	}
}

func TestATruncatedExportIsRefused(t *testing.T) {
	file := export("one_logit").file()
	for length := 0; length < len(file); length += 1 + length/50 {
		_, err := gnn.Decode(file[:length], gnn.Known{})
		fx.Fails(t, err, "safetensors")
	}
}

func TestAnEditedExportIsRefused(t *testing.T) {
	e := export("gat_attributes")
	_, err := gnn.Decode(bytes.Replace(e.file(), []byte(`slope\":0.1`), []byte(`slope\":0.2`), 1), gnn.Known{})
	fx.Fails(t, err, "recording was changed")

	for want, edit := range map[string]func(map[string]gnn.Tensor){
		`"head.bias" was changed`: func(w map[string]gnn.Tensor) { w["head.bias"].Data[1] += 1e-6 },
		`"head.bias" was removed`: func(w map[string]gnn.Tensor) { delete(w, "head.bias") },
		`"spare" was added`:       func(w map[string]gnn.Tensor) { w["spare"] = w["head.bias"] },
	} {
		weights, recording := e.parts()
		edit(weights)
		_, err := gnn.Decode(sealed(weights, recording), gnn.Known{})
		fx.Fails(t, err, want)
	}
}

func TestAWrongRecordingIsRefusedAtItsFirstWrongStep(t *testing.T) {
	weights, recording := export("gat_attributes").parts()
	for _, c := range []struct{ old, new, want string }{
		{`"negative_slope":0.1`, `"negative_slope":0.2`, "in conv1 (GATConv): GATConv is the first step that differs"},
		{`"negative_slope":0.2`, `"negative_slope":0.9`, "in conv2 (GATv2Conv): GATv2Conv is the first step that differs"},
		{`"op":"elu"`, `"op":"selu"`, ": selu is the first step that differs"},
		{`"op":"elu"`, `"op":"os.system"`, ": os.system is not supported"},
		{`"heads":3`, `"heads":5`, "GATConv cannot be run"},
		{`"version":1`, `"version":2`, "needs a newer gnnprobe"},
		{`"probes":`, `"absent":`, "probes are missing"},
	} {
		_, err := gnn.Decode(sealed(weights, strings.Replace(recording, c.old, c.new, 1)), gnn.Known{})
		fx.Fails(t, err, c.want)
	}
}

func TestAnExportTakesNoDeclarations(t *testing.T) {
	for want, known := range map[string]gnn.Known{
		"Known.Activation":   {Activation: gnn.ReLU},
		"Known.Architecture": {Architecture: gnn.GCN{}},
		"Known.Layers":       {Layers: []string{"conv"}},
		"raw features":       {Scaling: gnn.Normalized},
	} {
		_, err := gnn.Decode(export("one_logit").file(), known)
		fx.Fails(t, err, want)
	}
}

func TestAnUndirectedExportMirrorsOnlyAListWithoutDirections(t *testing.T) {
	weights, recording := export("one_logit").parts()
	m := fx.Must(gnn.Decode(sealed(weights, strings.Replace(recording, `"directed":true`, `"directed":false`, 1)), gnn.Known{}))
	d := graphs.Data{Nodes: 3, Features: export("one_logit").graph().Features().Select([]int{0, 1, 2})}

	d.Links = []graphs.Link{{U: 0, V: 1}, {U: 1, V: 2}}
	g := fx.Must(m.On(fx.Must(graphs.New(d)))).Graph()
	g = fx.Must(m.On(fx.Must(g.Apply(graphs.Flips{Insert: []graphs.Link{{U: 0, V: 2}}})))).Graph()
	if g.NumEdges() != 6 {
		t.Errorf("a triangle has %d edges", g.NumEdges())
	}

	d.Links = append(d.Links, graphs.Link{U: 1, V: 0})
	_, err := m.On(fx.Must(graphs.New(d)))
	fx.Fails(t, err, "1 one-way edges", "File.Uncleaned")
}

// decodeAnything fails on a panic, on a runtime error in disguise, and on an error of several lines.
func decodeAnything(t *testing.T, weights map[string]gnn.Tensor, recording string) {
	_, err := gnn.Decode(sealed(weights, recording), gnn.Known{})
	if err != nil && (strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "runtime error")) {
		t.Errorf("%.400v", err)
	}
}

func TestRecordingsWithAValueSwappedNeverCrash(t *testing.T) {
	token := regexp.MustCompile(`"[\w.]*"|-?[\d.]+|null|true|false`)
	odd := []string{"0", "-1", "1", "2", "7", "1e9", "0.5", "null", "[]", "{}", `"nodes"`, `{"step":0}`, `{"step":3}`}
	random := rand.New(rand.NewPCG(1, 2))
	for _, e := range exports() {
		weights, recording := e.parts()
		beforeNumbers, _, _ := strings.Cut(recording, `"sketches"`)
		places := token.FindAllStringIndex(beforeNumbers, -1)
		for range 50 {
			at, other := places[random.IntN(len(places))], places[random.IntN(len(places))]
			swapped := []string{recording[other[0]:other[1]], odd[random.IntN(len(odd))]}[random.IntN(2)]
			decodeAnything(t, weights, recording[:at[0]]+swapped+recording[at[1]:])
		}
	}
}

func FuzzRecording(f *testing.F) {
	var weights []map[string]gnn.Tensor
	for i, e := range exports() {
		own, recording := e.parts()
		weights = append(weights, own)
		f.Add(uint8(i), recording)
	}
	f.Fuzz(func(t *testing.T, which uint8, recording string) {
		decodeAnything(t, maps.Clone(weights[int(which)%len(weights)]), recording)
	})
}
