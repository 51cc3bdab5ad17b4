package figure

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

// tree returns a random tree whose ids are up to 60 letters long, and in two scripts.
func tree(random *rand.Rand) *graphs.Graph {
	d := graphs.Data{Nodes: 2 + random.IntN(40)}
	for v := range d.Nodes {
		start := []string{"Person", "Dr Wilhelmina Vanterpool-", "研究者", strings.Repeat("long ", 12)}[random.IntN(4)]
		if d.IDs = append(d.IDs, fmt.Sprint(start, v)); v > 0 {
			d.Links = append(d.Links, graphs.Link{U: v, V: random.IntN(v)})
		}
	}
	return fx.Must(graphs.New(d))
}

func TestANameIsClearOfTheRestOrElseInTheKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	whole := 0
	for range 30 {
		g, k := tree(random), &key{}
		d := &drawing{Graph: g, Labels: g.Labels()}
		d.place(vg.Point{X: squareSide, Y: squareSide}, k)
		for v, name := range d.names {
			if name.text != g.ID(v) {
				if !slices.Contains(strings.Split(k.String(), "; "), name.text+"\u00a0"+g.ID(v)) {
					t.Fatalf("%s is written %s, which is not in the key %s", g.ID(v), name.text, k)
				}
				continue
			}
			whole++
			box := name.box
			if strings.Contains(name.text, "研") || min(box.Min.X, box.Min.Y) < 0 || max(box.Max.X, box.Max.Y) > squareSide {
				t.Errorf("%s is blank or cut off, at %v", name.text, box)
			}
			for _, other := range d.names[:v] {
				if sharedArea(box, other.box) > 0 {
					t.Errorf("%s covers %s", name.text, other.text)
				}
			}
		}
	}
	if whole == 0 {
		t.Error("no name was written whole")
	}
}

func TestAHundredClassesHaveDifferentMarks(t *testing.T) {
	marks := map[any]bool{}
	for class := -1; class < 100; class++ {
		if marks[dot(class, 4)] {
			t.Errorf("class %d looks like an earlier one", class)
		}
		marks[dot(class, 4)] = true
	}
}
