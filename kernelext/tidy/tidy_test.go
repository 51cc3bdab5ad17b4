package tidy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

func runs() *tidy.Table {
	t := tidy.New("attack", "data", "model", "MCR")
	t.Add("dice", "Cora", "GCN", 20.0)
	t.Add("dice", "Cora", "GCN", 22.0)
	t.Add("dice", "Cora", "GAT", 19.0)
	t.Add("pgd", "Cora", "GCN", 28.0)
	return t
}

func ExampleTable_Pivot() {
	wide := runs().Pivot(tidy.By{"attack"}, tidy.By{"data", "model"}, "MCR")
	fmt.Print(wide.Markdown(), wide.LaTeX())
	_ = wide.WriteCSV(os.Stdout)
	// Output:
	// | attack | Cora / GCN | Cora / GAT |
	// | --- | ---: | ---: |
	// | dice | 21.0 ± 1.4 | 19.0 |
	// | pgd | 28.0 |  |
	// \begin{tabular}{lrr}
	// \toprule
	//  & \multicolumn{2}{c}{Cora} \\
	// attack & GCN & GAT \\
	// \midrule
	// dice & 21.0 $\pm$ 1.4 & 19.0 \\
	// pgd & 28.0 &  \\
	// \bottomrule
	// \end{tabular}
	// attack,Cora / GCN,Cora / GCN sd,Cora / GAT
	// dice,21,1.4142135623730951,19
	// pgd,28,,
}

func TestOperationsLeaveTheirInputAlone(t *testing.T) {
	table := runs()
	gain := table.Where("model", "GCN").Where("MCR", 20, 28).With("MCR", func(r tidy.Row) any { return r.Float("MCR") - 17 })
	extra := tidy.New("MCR", "note")
	extra.Add(1, "quoted")
	fx.Near(t, "MCRs", tidy.Concat(gain, extra, table).Floats("MCR"), []float64{3, 11, 1, 20, 22, 19, 28}, 0)
	table.Head(1).Add("meta", "Cora", "GCN", 40)
	fx.Near(t, "first MCRs", table.Head(2).Head(9).Floats("MCR"), []float64{20, 22}, 0)
	fx.Fails(t, fx.Panic(func() { table.Mean("mcr") }), `no column "mcr"`, `"MCR"`)
	fx.Fails(t, fx.Panic(func() { table.Mean("model") }), "not a number")
}

func TestTextStaysText(t *testing.T) {
	table := tidy.New("=name")
	for _, value := range []any{"<script>", "=1+1", "a_b&c|$x$", -2} {
		table.Add(value)
	}
	var csv strings.Builder
	fx.Must(0, table.WriteCSV(&csv))
	for got, want := range map[string]string{
		table.HTML():     "&lt;script&gt;",
		table.Markdown(): `| a\_b\&c\|\$x\$ |`,
		table.LaTeX():    `a\_b\&c\textbar{}\$x\$`,
		csv.String():     "'=name\n<script>\n'=1+1\na_b&c|$x$\n-2\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestASpreadOfSpreadsIsThatOfAllTheirNumbers(t *testing.T) {
	numbers, all := []float64{31, 35, 33, 40, 38, 45}, tidy.New("attack", "MCR")
	for i, x := range numbers {
		all.Add(i/3, x)
	}
	got := all.Pivot(tidy.By{"attack"}, nil, "MCR").Spread("MCR")
	mean, sd := stat.MeanStdDev(numbers, nil)
	fx.Near(t, "spread", []float64{got.Mean, got.SD, float64(got.N)}, []float64{mean, sd, 6}, 1e-12)
}
