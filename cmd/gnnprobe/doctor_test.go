package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/gnnprobe/gnnprobe/datasets"
	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/store"
)

func TestDoctorTellsMissingFromBroken(t *testing.T) {
	gnnprobe := inScratch(t)
	for name, value := range map[string]string{"PATH": "", "XDG_CACHE_HOME": t.TempDir(), "JUPYTER_DATA_DIR": "jupyter", datasets.Env: "data"} {
		t.Setenv(name, value)
	}
	for _, f := range gnnprobe("doctor")["findings"].([]any) {
		f := f.(map[string]any)
		if isThere := f["part"] == "backend" || f["part"] == "store"; f["part"] != "SIMD" && ((f["state"] == fine) != isThere || (f["remedy"] == nil) != isThere) {
			t.Errorf("on a bare machine: %v", f)
		}
	}

	fx.Must(0, os.MkdirAll("data/planetoid", 0o700))
	fx.Must(0, os.WriteFile("data/planetoid/ind.cora.y", []byte("cut"), 0o600))
	t.Setenv(store.Env, "data/planetoid/ind.cora.y")
	var out strings.Builder
	fx.Fails(t, run(t.Context(), []string{"doctor", "--backend", "xla:none"}, &out, io.Discard), "broken")
	if text := strings.Join(strings.Fields(out.String()), " "); strings.Count(text, " broken ") != 3 || !strings.Contains(text, "ind.cora.y is cut or corrupt") {
		t.Errorf("got:\n%s", &out)
	}
}
