package tomlfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

func pathKey(path []string) string { return strings.Join(path, "\x00") }

// keyLines maps the path of every key in a valid document to the line that first names it.
func keyLines(text []byte) map[string]int {
	finder := lineFinder{lines: map[string]int{}}
	for offset, b := range text {
		if b == '\n' {
			finder.lineEnds = append(finder.lineEnds, offset)
		}
	}
	var parser unstable.Parser
	parser.Reset(text)
	var table []string
	listLengths := map[string]int{}
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table:
			table = finder.key(nil, node)
		case unstable.ArrayTable:
			list := finder.key(nil, node)
			table = append(slices.Clone(list), strconv.Itoa(listLengths[pathKey(list)]))
			listLengths[pathKey(list)]++
			finder.note(table, node.Child())
		case unstable.KeyValue:
			finder.value(finder.key(table, node), node.Value())
		}
	}
	return finder.lines
}

type lineFinder struct {
	lineEnds []int
	lines    map[string]int
}

func (f lineFinder) note(path []string, node *unstable.Node) {
	if key := pathKey(path); f.lines[key] == 0 {
		linesBefore, _ := slices.BinarySearch(f.lineEnds, int(node.Raw.Offset))
		f.lines[key] = linesBefore + 1
	}
}

func (f lineFinder) key(parent []string, node *unstable.Node) []string {
	path := slices.Clone(parent)
	for parts := node.Key(); parts.Next(); {
		path = append(path, string(parts.Node().Data))
		f.note(path, parts.Node())
	}
	return path
}

func (f lineFinder) value(path []string, node *unstable.Node) {
	for i, children := 0, node.Children(); children.Next(); i++ {
		switch child := children.Node(); child.Kind {
		case unstable.KeyValue:
			f.value(f.key(path, child), child.Value())
		case unstable.InlineTable:
			item := append(slices.Clone(path), strconv.Itoa(i))
			f.note(item, child)
			f.value(item, child)
		}
	}
}
