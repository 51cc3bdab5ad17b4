package lab

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/gnnprobe/gnnprobe"
	"github.com/gnnprobe/gnnprobe/pkg/gnn"
)

// libraryPackage returns the package, such as "pkg/attack", of a method of the library.
func libraryPackage(method any) (code string, ours bool) {
	if method == nil {
		return "", false
	}
	code, ours = strings.CutPrefix(reflect.TypeOf(method).PkgPath(), gnnprobe.Module+"/")
	return code, ours && strings.HasPrefix(code, "pkg/")
}

// canonical returns one form for all the ways to write a method of the library:
// with its defaults written out, and without the memory budget, which limits the
// work and not what comes of it.
func canonical(method any) any {
	if _, ours := libraryPackage(method); !ours || reflect.TypeOf(method).Kind() != reflect.Struct {
		return method
	}
	if fill := reflect.ValueOf(method).MethodByName("WithDefaults"); fill.IsValid() && fill.Type().NumIn() == 0 {
		method = fill.Call(nil)[0].Interface()
	}
	return without(method, "Memory")
}

// without returns a struct with its field of that name, if it has one, set to zero.
func without(options any, field string) any {
	v := reflect.New(reflect.TypeOf(options)).Elem()
	v.Set(reflect.ValueOf(options))
	if f := v.FieldByName(field); f.IsValid() {
		f.SetZero()
	}
	return v.Interface()
}

// setting is an option that differs from its default, such as "loss ce".
type setting struct{ name, value string }

// amounts are the options that say how many flips to make. Tables have columns for them.
var amounts = []string{"Budget", "Insertions", "Deletions"}

// settingsOf lists the exported options of a struct, and of those within it, that
// differ from their defaults and that its name does not show.
func settingsOf(options any) (found []setting) {
	if reflect.ValueOf(options).Kind() != reflect.Struct {
		return nil
	}
	t := reflect.TypeOf(options)
	_, ours := libraryPackage(options)
	given, defaults := reflect.ValueOf(canonical(options)), reflect.ValueOf(canonical(reflect.Zero(t).Interface()))
	for i := range t.NumField() {
		field := t.Field(i)
		if !field.IsExported() || ours && slices.Contains(amounts, field.Name) {
			continue
		}
		value := given.Field(i).Interface()
		found = append(found, settingsOf(value)...)
		text := plainText(value)
		if text == "" || text == plainText(defaults.Field(i).Interface()) {
			continue
		}
		if !ours || gnn.Name(without(options, field.Name)) == gnn.Name(options) {
			found = append(found, setting{inWords(field.Name), text})
		}
	}
	return found
}

// plainText writes a number, a truth value or a string, and nothing for any other value.
func plainText(value any) string {
	switch v := reflect.Indirect(reflect.ValueOf(value)); {
	case v.CanFloat():
		return fmt.Sprintf("%.6g", v.Float())
	case v.CanInt() || v.CanUint() || v.Kind() == reflect.Bool || v.Kind() == reflect.String:
		return fmt.Sprint(v)
	}
	return ""
}

// inWords turns "InnerSteps" into "inner steps".
func inWords(field string) string {
	var words []rune
	for i, r := range field {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(field[i-1])) {
			words = append(words, ' ')
		}
		words = append(words, unicode.ToLower(r))
	}
	return string(words)
}
