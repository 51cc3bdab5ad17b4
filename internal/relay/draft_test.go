package main

import (
	"strings"
	"testing"
)

func TestHelpIsAboutTheNearestName(t *testing.T) {
	for marked, want := range map[string]string{
		"lab.^":                       "%%\nlab",
		"lab.^Train":                  "%%\nlab.Train",
		"var m = lab.Train(data, ^":   "var m = lab.Train",
		"%%\nf(g(1), gnn.GCN{^})":     "%%\nf(g(1), gnn.GCN)",
		"%%\nf(g(1), \"é)\"^)":        "%%\nf",
		"%%\nif ok { show.Data^(d) }": "%%\nif ok { show.Data}",
		"%%\n1^, 2":                   "",
		"^":                           "",
	} {
		before, after, _ := strings.Cut(marked, "^")
		var got string
		if d, found := newDraft(before+after, len([]rune(before))).onName(); found {
			got = d.cutAfterName().runnable().code
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", marked, got, want)
		}
	}
}

// GoNB never returns from a request for help that is not on a name.
func FuzzOnName(f *testing.F) {
	f.Add("%%\nlab.Train(data, gnn.GCN{", 18)
	f.Fuzz(func(t *testing.T, code string, cursor int) {
		if d, found := newDraft(code, cursor).onName(); found {
			d = d.cutAfterName().runnable()
			if c := d.code[d.cursor:][:1]; !startsName(c) && (c < "0" || c > "9") {
				t.Errorf("the cursor is on %q in %q", c, d.code)
			}
		}
	})
}
