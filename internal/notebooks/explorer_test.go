package notebooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/answers"
	"github.com/gnnprobe/gnnprobe/kernelext/explorer"
	"github.com/gnnprobe/gnnprobe/kernelext/lab"
	"github.com/gnnprobe/gnnprobe/pkg/explain"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
	"github.com/gnnprobe/gnnprobe/pkg/graphs"
)

var awkwardIDs = []string{
	"007", "7", "1e3", "1000", "</script>", "__proto__", `<img src=x onerror="document.title='ran'">`, "100% a&b #1", "李雷",
	strings.Repeat("Featherstonehaugh", 8),
}

// awkwardPage has 70 nodes, which is more than one block. The last have the awkward ids.
func awkwardPage(t *testing.T, reading graphs.Reading) (explorer.Page, *graphs.Graph) {
	d := fx.Tangled(70, reading, 1).Data()
	d.Classes = []string{"<b>bold</b>", "constructor", strings.Repeat("long", 20)}
	for v := range d.Nodes - len(awkwardIDs) {
		d.IDs = append(d.IDs, fmt.Sprint("n", v))
	}
	d.IDs = append(d.IDs, awkwardIDs...)
	model := lab.Train(lab.New(lab.Config{}).Graph(fx.Must(graphs.New(d))), gnn.GCN{})
	return fx.Must(answers.Page(t.Context(), lab.Explain(model, explain.Deletion{}))), model.Get().Graph()
}

func htmlOf(t *testing.T, page explorer.Page) string {
	var html strings.Builder
	fx.Must(0, page.WriteHTML(t.Context(), &html))
	return html.String()
}

// onPhone opens a page at a width of 390 pixels. The test fails if a script throws, or the page asks for anything.
func onPhone(t *testing.T, html string) context.Context {
	path := filepath.Join(t.TempDir(), "page.html")
	fx.Must(0, os.WriteFile(path, []byte(html), 0o600))
	var problems sync.Map
	ctx := openBrowser(t, chromedp.WithListener(func(event any) {
		if thrown, is := event.(*runtime.EventExceptionThrown); is {
			problems.Store(thrown.ExceptionDetails.Exception.Description, true)
		}
		if sent, is := event.(*network.EventRequestWillBeSent); is && sent.Request.URL != "file://"+path {
			problems.Store("a request for "+sent.Request.URL, true)
		}
	}))
	t.Cleanup(func() {
		for problem := range problems.Range {
			t.Error(problem)
		}
	})
	fx.Must(0, chromedp.Do(ctx, chromedp.EmulateViewport(390, 844), chromedp.Navigate("file://"+path)))
	return ctx
}

func evaluate[T any](ctx context.Context, script string) T {
	return fx.Must(chromedp.Run(ctx, chromedp.Evaluate[T](script)))
}

func awaitEntry(ctx context.Context, id string) {
	await(ctx, fmt.Sprintf(`document.querySelector("h2")?.textContent === %s ? "shown" : ""`, fx.Must(json.Marshal("node "+id))))
}

func typeID(ctx context.Context, id string) {
	evaluate[bool](ctx, `document.querySelector("input").value = "", document.querySelector("input").focus(), true`)
	fx.Must(0, chromedp.Do(ctx, chromedp.KeyEvent(id+"\r")))
}

const scrollsSideways = `document.documentElement.scrollWidth > document.documentElement.clientWidth`

func TestAnyNodeCanBeLookedUpOnAPhone(t *testing.T) {
	needJupyter(t)
	for _, reading := range []graphs.Reading{{}, {Directed: true, Weighted: true}} {
		page, g := awkwardPage(t, reading)
		ctx, nodes := onPhone(t, htmlOf(t, page)), g.NodesByID()
		awaitEntry(ctx, "n0")
		for _, id := range awkwardIDs {
			typeID(ctx, id)
			awaitEntry(ctx, id)
			shown := evaluate[string](ctx, `document.querySelector("main").textContent`)
			for _, part := range fx.Must(page.Entry(nodes[id])) {
				if !strings.Contains(shown, part.Text.String()) {
					t.Errorf("the entry of %s lacks %q", id, part.Text)
				}
			}
			linked := evaluate[[]string](ctx, `[...document.querySelectorAll("main p a")].map(a => a.textContent)`)
			for _, u := range slices.Concat(g.Neighbours(nodes[id]), g.Out(nodes[id])) {
				if g.ID(u) != id && !slices.Contains(linked, g.ID(u)) {
					t.Errorf("the entry of %s has no link to %s", id, g.ID(u))
				}
			}
			for problem, script := range map[string]string{
				"scrolls sideways":       scrollsSideways,
				"has text as markup":     `!!document.querySelector("img, b")`,
				"has no picture":         `!document.querySelector("figure > svg line")`,
				"has no table":           `!document.querySelector("td")`,
				"has a misplaced shape":  `document.querySelector("main").innerHTML.includes("NaN")`,
				"has text that is small": `[...document.querySelectorAll("svg text")].some(t => t.getBoundingClientRect().height < 11)`,
			} {
				if evaluate[bool](ctx, script) {
					t.Errorf("the entry of %s %s", id, problem)
				}
			}
		}
	}
}

func TestAnExplorersLinksAndAddresses(t *testing.T) {
	needJupyter(t)
	page, _ := awkwardPage(t, graphs.Reading{})
	ctx := onPhone(t, htmlOf(t, page))
	const start = "100% a&b #1"
	typeID(ctx, " "+start+" ")
	for _, link := range []string{"td a", "svg a", "main p:last-child a"} {
		awaitEntry(ctx, start)
		awaitEntry(ctx, evaluate[string](ctx, fmt.Sprintf(`(link => {
			link.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}));
			return decodeURIComponent(link.getAttribute("href").slice(1));
		})(document.querySelector(%q))`, link)))
		evaluate[bool](ctx, `history.back(), true`)
	}
	awaitEntry(ctx, start)
	fx.Must(0, chromedp.Do(ctx, chromedp.Reload()))
	awaitEntry(ctx, start)

	for typed, want := range map[string]string{"07": "007", "toString": "", "PROTO": "__proto__"} {
		typeID(ctx, typed)
		await(ctx, fmt.Sprintf(`document.querySelector("#matches").textContent.includes("no node “%s”") ? "said" : ""`, typed))
		if got := evaluate[string](ctx, `[...document.querySelectorAll("#matches a, h2")].map(a => a.textContent).join()`); got != want {
			t.Errorf("%s brings up %q, want %q", typed, got, want)
		}
	}
}

func TestThePageOfAllOfCoraIsSmall(t *testing.T) {
	needJupyter(t)
	model := lab.Train(lab.New(lab.Config{}).Graph(fx.Planetoid(t, "cora")), gnn.GCN{})
	html := htmlOf(t, fx.Must(answers.Page(t.Context(), lab.Explain(model, explain.Deletion{}))))
	if len(html) > 10e6 {
		t.Errorf("it has %d bytes", len(html))
	}
	ctx := onPhone(t, html)
	for _, id := range []string{"1708", "1358", "2707"} { // the second has 168 neighbours
		typeID(ctx, id)
		if awaitEntry(ctx, id); evaluate[bool](ctx, scrollsSideways) {
			t.Errorf("the entry of %s scrolls sideways", id)
		}
	}
}

func TestTwoExplorersDoNotClash(t *testing.T) {
	needJupyter(t)
	page, _ := awkwardPage(t, graphs.Reading{})
	// The sandbox is opened just enough for the test to look inside.
	frame := strings.Replace(fx.Must(page.Frame(t.Context())), `sandbox="`, `sandbox="allow-same-origin `, 1)
	ctx := onPhone(t, `<meta charset="utf-8">`+frame+frame)
	awaitEntries := func(first, second string) {
		await(ctx, fmt.Sprintf(`[0, 1].map(i => frames[i].document.querySelector("h2")?.textContent).join() == %q ? "shown" : ""`,
			"node "+first+",node "+second))
	}
	awaitEntries("n0", "n0")
	next := evaluate[string](ctx, `(link => (link.click(), link.textContent))(frames[1].document.querySelector("td a"))`)
	awaitEntries("n0", next)
	evaluate[bool](ctx, `frames[0].document.querySelector("input").value = "1e3", frames[0].document.querySelector("button").click(), true`)
	awaitEntries("1e3", next)
}
