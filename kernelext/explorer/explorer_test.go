package explorer_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/kernelext/explorer"
)

// The tests in a browser are in internal/notebooks.

func ExamplePage() {
	molecules := []string{"benzene", "toluene"}
	page := explorer.Page{Title: "Molecules", Noun: "molecule", IDs: molecules, Entry: func(i int) ([]explorer.Part, error) {
		other := molecules[1-i]
		return []explorer.Part{{Text: explorer.Text{{Text: "It is most like "}, {Text: other, To: other}}}}, nil
	}}
	var html strings.Builder
	err := page.WriteHTML(context.Background(), &html)
	fmt.Println(strings.Contains(html.String(), "<h1>Molecules</h1>"), err)
	// Output: true <nil>
}

func empty(int) ([]explorer.Part, error) { return nil, nil }

func TestNoTextBecomesMarkup(t *testing.T) {
	const markup = `"></script><!--<img src=x>`
	page := explorer.Page{Title: markup, About: []string{markup}, Noun: markup, IDs: []string{markup}, Entry: empty}
	var html strings.Builder
	fx.Must(0, page.WriteHTML(t.Context(), &html))
	if strings.Count(html.String(), "</script>") != 2 || strings.Contains(html.String(), "<img") || strings.Contains(html.String(), "<!--") {
		t.Errorf("the page is\n%s", &html)
	}
	if frame := fx.Must(page.Frame(t.Context())); strings.Count(frame, "<") != 2 || strings.Count(frame, `"`) != 8 {
		t.Errorf("the frame is\n%s", frame)
	}
}

func TestABadPageIsRefused(t *testing.T) {
	for cause, page := range map[string]explorer.Page{
		"no entries":   {Entry: empty},
		`the id "007"`: {IDs: []string{"007", "7", "007"}, Entry: empty},
		"unreadable":   {IDs: []string{"a"}, Entry: func(int) ([]explorer.Part, error) { return nil, errors.New("unreadable") }},
	} {
		fx.Fails(t, page.WriteHTML(t.Context(), io.Discard), cause)
	}
}
