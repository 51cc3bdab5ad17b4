package gnn_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/internal/tensorfile"
	"github.com/gnnprobe/gnnprobe/pkg/device"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// userModels has what each file of bench/references.py's user_models cannot tell.
var userModels = map[string]gnn.Known{
	"deep.safetensors":      {Activation: gnn.Tanh},
	"averaged.pt":           {Activation: gnn.ELU},
	"mixed.pt":              {Activation: gnn.GELU},
	"unordered.safetensors": {Activation: gnn.LeakyReLU, Layers: []string{"first", "then", "later", "end"}},
	"half.safetensors":      {Activation: gnn.SiLU},
	"bfloat.pt":             {Activation: gnn.ReLU},
	"checkpoint.pt":         {Activation: gnn.ReLU},
	"gin.pt":                {Architecture: gnn.Stack{Name: "GIN", Layer: gin}},
}

func userFile(name string) []byte { return fx.Must(os.ReadFile(fx.Path("testdata/pyg/own/" + name))) }

func openUserModel(name string) *gnn.Binding {
	g, _ := fx.Small()
	known := userModels[name]
	known.Scaling = gnn.L1
	return fx.Must(gnn.Open(userFile(name), known, g))
}

func TestUsersModelsGivePyGsLogitsAndSurviveSaving(t *testing.T) {
	for name, want := range fx.Answers[map[string][]float32]("own") {
		b := openUserModel(name)
		fx.Near(t, name, fx.Must(b.Predict(device.Job{})).Logits, want, 1e-4)
		again := fx.Must(gnn.Open(encoded(b.Model()), gnn.Known{Architecture: userModels[name].Architecture}, b.Graph()))
		fx.Near(t, name+", saved", fx.Must(again.Predict(device.Job{})).Logits, want, 1e-4)
	}
}

func TestOurFilesLoadIntoPyG(t *testing.T) {
	python := os.Getenv("PYTHON")
	if python == "" {
		t.Skip("skipped: needs a Python with PyG, named by PYTHON")
	}
	dir := t.TempDir()
	for name := range userModels {
		fx.Must(0, os.WriteFile(filepath.Join(dir, name), encoded(openUserModel(name).Model()), 0o600))
	}
	const script = `
import json, sys, torch
from references import small_graph, user_models
from safetensors.torch import load
torch.manual_seed(0)
data, want = small_graph(), json.load(open("../testdata/pyg/own.json"))
for name, model in user_models().items():
    model.float().load_state_dict(load(open(f"{sys.argv[1]}/{name}", "rb").read()))
    logits = model.eval()(torch.nn.functional.normalize(data.x, p=1), data.edge_index)
    torch.testing.assert_close(logits.flatten(), torch.tensor(want[name]), atol=1e-4, rtol=0)
`
	command := exec.CommandContext(t.Context(), python, "-B", "-c", script, dir)
	command.Dir = fx.Path("bench")
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

// stateDict returns a file of zeros, from entries such as "fc.weight 3 4".
func stateDict(entries ...string) []byte {
	tensors := map[string]gnn.Tensor{}
	for _, entry := range entries {
		name, shape, _ := strings.Cut(entry, " ")
		tensor, size := gnn.Tensor{}, 1
		for digit := range strings.FieldsSeq(shape) {
			tensor.Dims, size = append(tensor.Dims, int(digit[0]-'0')), size*int(digit[0]-'0')
		}
		tensor.Data = make([]float32, size)
		tensors[name] = tensor
	}
	var file bytes.Buffer
	fx.Must(0, tensorfile.Encode(&file, tensors, nil))
	return disowned(file.Bytes())
}

// disowned makes one of our files another program's.
func disowned(file []byte) []byte {
	return bytes.Replace(file, []byte("gnnprobe"), []byte("somebody"), 1)
}

func TestWhatIsNotUnderstoodIsRefusedByName(t *testing.T) {
	known := gnn.Known{Scaling: gnn.Raw, Activation: gnn.ReLU}
	const conv = "conv.lin.weight 4 5"
	for cause, file := range map[string][]byte{
		`"fc.bias" "fc.weight"`:            stateDict(conv, "fc.weight 3 4", "fc.bias 3"),
		`["lin.weight"]`:                   stateDict(conv, "lin.weight 3 4"),
		`["net.lin.weight"]`:               stateDict("net."+conv, "net.lin.weight 3 4"),
		`"conv.lin.bias"`:                  stateDict(conv, "conv.lin.bias 4"),
		`["v2.att"]`:                       stateDict("v2.lin_l.weight 4 5", "v2.lin_r.weight 4 5", "v2.att 1 1 4"),
		`["conv.res.weight"]`:              stateDict(conv, "conv.att_src 1 1 4", "conv.att_dst 1 1 4", "conv.res.weight 4 5"),
		"conv.att_dst, which is missing":   stateDict(conv, "conv.att_src 1 1 4"),
		"whether its heads are averaged":   stateDict(conv, "conv.att_src 1 2 2", "conv.att_dst 1 2 2"),
		"no plain stack":                   stateDict(conv, "out.lin.weight 3 9"),
		"torch.nn.modules.linear.Linear":   userFile("whole-model.pt"),
		"num_batches_tracked is Long":      userFile("batch-norm.pt"),
		"before PyTorch 1.6":               userFile("legacy.pt"),
		`"conv1.eps"`:                      userFile("gin.pt"),
		`order, among ["end" "first" "lat`: userFile("unordered.safetensors"),
	} {
		_, err := gnn.Decode(file, known)
		fx.Fails(t, err, cause)
	}
	_, err := gnn.Decode(userFile("mixed.pt"), gnn.Known{Scaling: gnn.Raw})
	if !errors.Is(err, gnn.ErrNoActivation) {
		t.Errorf("got %v without an activation", err)
	}
	known.Layers = []string{"stem", "head"}
	_, err = gnn.Decode(userFile("mixed.pt"), known)
	fx.Fails(t, err, `has the layers ["after" "head" "middle" "stem"]`)
}

func TestGATsMatrixMayBeSavedTwice(t *testing.T) {
	file := stateDict("a.lin_src.weight 4 5", "a.lin_dst.weight 4 5", "a.att_src 1 2 2", "a.att_dst 1 2 2", "a.bias 4")
	if m := fx.Must(gnn.Decode(file, gnn.Known{Scaling: gnn.Raw, Activation: gnn.ELU})); gnn.Name(m.Architecture()) != "GAT" || m.Classes() != 4 {
		t.Errorf("got %+v", m.Architecture())
	}
}
