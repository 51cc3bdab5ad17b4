package figure_test

import (
	"slices"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

func TestFeaturesAreNamedInTheUsersOwnWords(t *testing.T) {
	mask := explain.Mask{Features: []explain.Feature{
		{Node: gnn.All, Feature: 0, Weight: 1}, {Node: 1, Feature: gnn.All, Weight: 0.5}, {Node: 0, Feature: 1, Weight: 0.4}, {Node: gnn.All, Feature: 2, Weight: 0.1},
	}}
	chart := figure.Features{Graph: trio, Mask: mask, Names: []string{"$=1+1$", strings.Repeat("é", 40), "faint"}, Most: 3}
	written := texts(t, fx.Must(encode("svg", chart)))
	for _, want := range []string{"Node <script>: top 3 of 4", "$=1+1$", "node a_b&c", strings.Repeat("é", 16) + "… #1 of node <script>"} {
		if !slices.Contains(written, want) || slices.Contains(written, "faint") {
			t.Errorf("want %q and only three bars, got %q", want, written)
		}
	}
	for cause, bad := range map[string]figure.Features{
		"needs a graph":            {Mask: mask},
		"1 names for 3":            {Graph: trio, Mask: mask, Names: []string{"a"}},
		"explainer's Features":     {Graph: trio},
		"not a mask of this graph": {Graph: trio, Mask: explain.Mask{Features: []explain.Feature{{Feature: 3}}}},
	} {
		_, err := encode("svg", bad)
		fx.Fails(t, err, cause)
	}
}
