package figure_test

import (
	"math"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/figure"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

func TestAwkwardChartsSayWhatTheyShow(t *testing.T) {
	star := graphs.Data{Nodes: 302, Features: fx.Must(graphs.SparseFeatures(1, make([]int, 303), nil, nil))}
	for v := range 300 {
		star.Links = append(star.Links, graphs.Link{V: v + 1})
	}
	hub, missing := fx.Must(graphs.New(star)), runs().Set("MCR", math.NaN())
	for want, chart := range map[string]figure.Chart{
		"it has no links":            figure.Explanation{Graph: hub, Mask: explain.Mask{Node: 301}},
		"its mask has no edges":      figure.Explanation{Graph: trio},
		"no flips":                   figure.Edit{Graph: trio},
		"some of its 300 neighbours": figure.Edit{Graph: hub},
		"no values":                  figure.Histogram{Samples: []figure.Sample{{Name: "flips"}}},
		"no feature has a weight":    figure.Features{Graph: hub},
		"true class:":                figure.Network{Graph: trio},
		"predicted class:":           figure.Network{Graph: trio, Labels: []int{1, 1, 0}, Colours: "predicted class"},
		"MCR (%)":                    figure.Lines{Data: missing.Unit("%", "MCR"), X: "gamma", Y: "MCR"},
		"gamma":                      figure.Bars{Data: missing, X: "gamma", Y: "MCR"},
	} {
		if written := strings.Join(texts(t, fx.Must(encode("svg", chart))), "\n"); !strings.Contains(written, want) {
			t.Errorf("%T lacks %q", chart, want)
		}
	}
}

func TestWhatTheFontLacksIsInTheFootnote(t *testing.T) {
	data := tidy.New("city", "高さ", "group")
	data.Add("東京", 1.0, "שלום")
	data.Add("Київ", 2.0, "Ελλάδα")
	bars := figure.Bars{Data: data, X: "city", Y: "高さ", By: "group", Title: "On 地図.csv, by day"}
	_, footnote, err := figure.Figure{Charts: []figure.Chart{bars}}.Picture()
	const want = "#1\u00a0地図.csv; #2\u00a0高さ; #3\u00a0שלום; #4\u00a0東京"
	if err != nil || footnote != want {
		t.Errorf("got %q and %v", footnote, err)
	}
	written := strings.Join(texts(t, fx.Must(encode("svg", bars))), "\n")
	if !strings.Contains(written, "On #1, by day") || !strings.Contains(written, want) {
		t.Errorf("the SVG has %s", written)
	}
}
