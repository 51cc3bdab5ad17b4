package tidy_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

// column returns the values as a table shows them, one under another.
func column(values ...any) []string {
	t := tidy.New("x")
	for _, value := range values {
		t.Add(value)
	}
	return strings.Split(t.String(), "\n")[1:]
}

func TestDecimalsAreEvenDownAColumn(t *testing.T) {
	for want, values := range map[string][]any{
		"3|12":                    {3, 12},
		"0.25|1.00|16.00":         {0.25, 1, 16.0},
		"0.70|0.92":               {0.7, float32(0.92)},
		"62.700|0.003":            {62.7, 0.0033},
		"0.26|1.3e-20|0.00":       {0.26, 1.3e-20, 0.0},
		"2165 ± 166|2708":         {tidy.Spread{Mean: 2165.2, SD: 166.1}, 2708},
		"12.90 ± 3.90|0.23":       {tidy.Spread{Mean: 12.9, SD: 3.9}, tidy.Spread{Mean: 0.23}},
		"30.0 ± <0.1|+Inf||never": {tidy.Spread{Mean: 30, SD: 0.004}, math.Inf(1), math.NaN(), "never"},
	} {
		if got := strings.Join(column(values...), "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPivotedColumnsShareTheirDecimals(t *testing.T) {
	times := tidy.New("attack", "data", "seconds")
	times.Add("dice", "small", 0.25)
	times.Add("dice", "large", 4.0)
	if got := times.Pivot(tidy.By{"attack"}, tidy.By{"data"}, "seconds").Markdown(); !strings.Contains(got, "0.25 | 4.00") {
		t.Errorf("got %s", got)
	}
}

func TestNoValueShowsAsZero(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var values []any
		for range 1 + random.IntN(5) {
			values = append(values, math.Pow(10, 12*random.Float64()-7)*float64(1-2*random.IntN(2)))
		}
		var decimals []int
		for i, text := range column(values...) {
			if ratio := fx.Must(strconv.ParseFloat(text, 64)) / values[i].(float64); ratio < 0.6 || ratio > 1.4 {
				t.Fatalf("%v shows as %s among %v", values[i], text, values)
			}
			if _, fraction, _ := strings.Cut(text, "."); !strings.Contains(text, "e") {
				decimals = append(decimals, len(fraction))
			}
		}
		if len(slices.Compact(decimals)) > 1 {
			t.Fatalf("%v have uneven decimals", column(values...))
		}
	}
}

func TestAMeanWithoutADeviationIsPaddedInHTML(t *testing.T) {
	page := runs().Pivot(tidy.By{"attack"}, nil, "MCR").HTML()
	if !strings.Contains(page, ">20.3 ± 1.5<") || !strings.Contains(page, ">28.0\u00a0\u2007\u00a0\u2007\u2008\u2007<") {
		t.Errorf("got %q", page)
	}
}
