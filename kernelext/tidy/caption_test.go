package tidy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gnnprobe/gnnprobe/kernelext/tidy"
)

func ExampleTable_Caption() {
	t := runs().Caption("Errors on 5% of the links").Unit("%", "MCR")
	wide := t.Where("model", "GCN").Pivot(tidy.By{"attack"}, nil, "MCR").Select("attack", "MCR")
	fmt.Println(wide)
	fmt.Print(wide.Markdown(), wide.LaTeX())
	_ = wide.WriteCSV(os.Stdout)
	// Output:
	// Errors on 5% of the links
	// attack  MCR (%)
	// dice    21.0 ± 1.4
	// pgd     28.0
	// *Errors on 5% of the links*
	//
	// | attack | MCR (%) |
	// | --- | ---: |
	// | dice | 21.0 ± 1.4 |
	// | pgd | 28.0 |
	// \begin{table}
	// \centering
	// \caption{Errors on 5\% of the links}
	// \begin{tabular}{lr}
	// \toprule
	// attack & MCR (\%) \\
	// \midrule
	// dice & 21.0 $\pm$ 1.4 \\
	// pgd & 28.0 \\
	// \bottomrule
	// \end{tabular}
	// \end{table}
	// attack,MCR,MCR sd
	// dice,21,1.4142135623730951
	// pgd,28,
}

func TestCaptionsAndUnitsStayTextAndLeaveTheirInputAlone(t *testing.T) {
	plain := runs()
	page := plain.Caption("<b>").Unit("<i>", "MCR").HTML()
	if !strings.Contains(page, "&lt;b&gt;</caption>") || !strings.Contains(page, "MCR (&lt;i&gt;)</th>") {
		t.Errorf("got %s", page)
	}
	if plain.HTML() != runs().HTML() {
		t.Errorf("the input became %s", plain)
	}
}
