package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

// field is one line of a result.
type field struct {
	name  string
	value any
}

// jsonOnly is a field's value that is too long for a line of text.
type jsonOnly struct{ value any }

// nameWidth is that of the longest name in a result.
const nameWidth = len("clean_balanced_error")

// print writes a result as aligned text or as JSON, where a missing value is null.
func (a *app) print(fields ...field) error {
	object := map[string]any{}
	var text []byte
	for _, f := range fields {
		if long, is := f.value.(jsonOnly); is {
			object[f.name] = long.value
			continue
		}
		x, isFloat := f.value.(float64)
		switch object[f.name] = f.value; {
		case f.value == "" || math.IsNaN(x) || math.IsInf(x, 0):
			object[f.name] = nil
		case isFloat:
			text = fmt.Appendf(text, "%-*s %.5g\n", nameWidth, f.name, x)
		default:
			indented := strings.ReplaceAll(fmt.Sprint(f.value), "\n", "\n"+strings.Repeat(" ", nameWidth+1))
			text = fmt.Appendf(text, "%-*s %s\n", nameWidth, f.name, indented)
		}
	}
	if a.JSON {
		return json.NewEncoder(a.stdout).Encode(object)
	}
	_, err := a.stdout.Write(text)
	return err
}
