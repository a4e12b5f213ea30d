// Package tomlfile reads a TOML file key by key, and reports every mistake with its line.
package tomlfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// MaxBytes is the size limit of a TOML file.
const MaxBytes = 1 << 20

// Table is one table of a file. Its readers note a mistake and carry on, so
// that Err can list all of them.
type Table struct {
	file   *file
	path   []string
	values map[string]any
	known  []string
}

type file struct {
	name     string
	lines    map[string]int
	mistakes []mistake
}

type mistake struct {
	line int
	text string
}

// Parse returns the top table of a file. The name is for messages.
func Parse(name string, text []byte) (*Table, error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return nil, fmt.Errorf("%s, line %d: %s", name, line, strings.TrimPrefix(syntax.Error(), "toml: "))
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Table{file: &file{name: name, lines: keyLines(text)}, values: values}, nil
}

// Err lists the mistakes noted anywhere in the file, in the order of their lines.
func (t *Table) Err() error {
	slices.SortStableFunc(t.file.mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	var all []error
	for _, m := range t.file.mistakes {
		all = append(all, fmt.Errorf("%s, line %d: %s", t.file.name, m.line, m.text))
	}
	return errors.Join(all...)
}

// Fail notes a mistake at a key's line, or at the table's where the key is absent.
func (t *Table) Fail(key, format string, args ...any) {
	path := t.pathTo(key)
	line := 0
	for ; line == 0 && len(path) > 0; path = path[:len(path)-1] {
		line = t.file.lines[pathKey(path)]
	}
	t.file.mistakes = append(t.file.mistakes, mistake{max(line, 1), fmt.Sprintf(format, args...)})
}

// Keys returns the table's keys in order.
func (t *Table) Keys() []string { return slices.Sorted(maps.Keys(t.values)) }

// Value returns a key's value of any type, or nil.
func (t *Table) Value(key string) any {
	if !slices.Contains(t.known, key) {
		t.known = append(t.known, key)
	}
	return t.values[key]
}

// RefuseUnknown notes every key that no reader has asked for.
func (t *Table) RefuseUnknown() {
	for _, key := range t.Keys() {
		if !slices.Contains(t.known, key) {
			t.Fail(key, "unknown key %q; the keys here are %s", key, strings.Join(t.known, ", "))
		}
	}
}

// String reads text.
func (t *Table) String(key, fallback string) string {
	return typed(t, key, fallback, "text in quotes")
}

// Bool reads a switch that is off by default.
func (t *Table) Bool(key string) bool { return typed(t, key, false, "true or false, without quotes") }

// Choice reads one of the given words. The first is the default.
func (t *Table) Choice(key string, choices ...string) string {
	word := t.String(key, choices[0])
	if !slices.Contains(choices, word) {
		t.Fail(key, `%s is %q; write one of "%s"`, key, word, strings.Join(choices, `", "`))
		return choices[0]
	}
	return word
}

// Int reads a whole number within bounds.
func (t *Table) Int(key string, fallback, least, most int64) int64 {
	value := typed(t, key, fallback, "a whole number, without quotes")
	if value < least || value > most {
		t.Fail(key, "%s is %d; write a number from %d to %d", key, value, least, most)
		return fallback
	}
	return value
}

// Number reads any number, as decimal text.
func (t *Table) Number(key string) (text string, found bool) {
	switch value := t.Value(key).(type) {
	case nil:
	case int64:
		return strconv.FormatInt(value, 10), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	default:
		t.Fail(key, "%s must be a number, without quotes", key)
	}
	return "", false
}

// Strings reads a list of text.
func (t *Table) Strings(key string) []string {
	return list[string](t, key, `a list of text, such as ["a", "b"]`)
}

// Table reads an inner table. An absent one is empty.
func (t *Table) Table(key string) *Table {
	path := t.pathTo(key)
	return &Table{file: t.file, path: path, values: typed[map[string]any](t, key, nil, "a table, written ["+strings.Join(path, ".")+"]")}
}

// Tables reads a list of tables.
func (t *Table) Tables(key string) []*Table {
	var tables []*Table
	for i, values := range list[map[string]any](t, key, "a list of tables, such as [{ ... }, { ... }]") {
		tables = append(tables, &Table{file: t.file, path: append(t.pathTo(key), strconv.Itoa(i)), values: values})
	}
	return tables
}

func (t *Table) pathTo(key string) []string { return append(slices.Clone(t.path), key) }

func typed[T any](t *Table, key string, fallback T, expected string) T {
	raw := t.Value(key)
	if value, ok := raw.(T); ok {
		return value
	}
	if raw != nil {
		t.Fail(key, "%s must be %s", key, expected)
	}
	return fallback
}

func list[T any](t *Table, key, expected string) []T {
	var items []T
	for _, raw := range typed[[]any](t, key, nil, expected) {
		item, ok := raw.(T)
		if !ok {
			t.Fail(key, "%s must be %s", key, expected)
			return nil
		}
		items = append(items, item)
	}
	return items
}
