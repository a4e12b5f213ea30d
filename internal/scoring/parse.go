package scoring

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxFormulaBytes = 2000
	// SDKs evaluate by recursion, and Godot's JSON reader has a limit on depth.
	maxDepth = 64
)

var (
	token   = regexp.MustCompile(`(?s)(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[A-Za-z_]\w*|[^\s\p{Zs}]`)
	name    = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)
	numeral = regexp.MustCompile(`^\.?\d`)
)

// IsName reports whether a formula can refer to a constant by this text.
func IsName(text string) bool { return name.MatchString(text) && text != actionsName }

// Parse reads a formula. Its error gives the position of the first mistake.
func Parse(text string) (Formula, error) {
	if len(text) > maxFormulaBytes {
		return Formula{}, fmt.Errorf("it is %d bytes long, and the limit is %d", len(text), maxFormulaBytes)
	}
	p := &parser{text: text, tokens: token.FindAllStringIndex(text, -1)}
	tree := p.sum()
	if p.peek() != "" {
		p.expected("one of + - * /")
	}
	if p.err == nil && tree.depth() > maxDepth {
		p.err = fmt.Errorf("it nests more than %d operations deep", maxDepth)
	}
	return Formula{text, tree, p.names}, p.err
}

// parser remembers its first mistake, and sees no more tokens after it.
type parser struct {
	text   string
	tokens [][]int
	names  []string
	err    error
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 || p.err != nil {
		return ""
	}
	return p.text[p.tokens[0][0]:p.tokens[0][1]]
}

func (p *parser) take() string {
	taken := p.peek()
	if taken != "" {
		p.tokens = p.tokens[1:]
	}
	return taken
}

func (p *parser) offset() int {
	if len(p.tokens) == 0 {
		return len(p.text)
	}
	return p.tokens[0][0]
}

func (p *parser) failAt(offset int, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("at character %d, %s", utf8.RuneCountInString(p.text[:offset])+1, fmt.Sprintf(format, args...))
	}
}

func (p *parser) expected(what string) {
	found := "the end"
	if p.peek() != "" {
		found = strconv.Quote(p.peek())
	}
	p.failAt(p.offset(), "expected %s and found %s", what, found)
}

func (p *parser) sum() Node     { return p.chain(p.product, "+", "-") }
func (p *parser) product() Node { return p.chain(p.operand, "*", "/") }

func (p *parser) chain(operand func() Node, operators ...string) Node {
	left := operand()
	for slices.Contains(operators, p.peek()) {
		left = Node{Op: p.take(), Args: []Node{left, operand()}}
	}
	return left
}

func (p *parser) operand() Node {
	start, text := p.offset(), p.peek()
	switch {
	case text == "-":
		p.take()
		return Node{Op: "neg", Args: []Node{p.operand()}}
	case text == "(":
		p.take()
		inner := p.sum()
		p.close(`")"`)
		return inner
	case numeral.MatchString(text):
		value, err := strconv.ParseFloat(p.take(), 64)
		if err != nil {
			p.failAt(start, "%s is too large", text)
		}
		return Node{Number: value}
	case !name.MatchString(text):
		p.expected(`a number, a name or "("`)
		return Node{}
	}
	if p.take(); p.peek() == "(" {
		return p.call(start, text)
	}
	if !slices.Contains(p.names, text) {
		p.names = append(p.names, text)
	}
	return Node{Name: text}
}

func (p *parser) call(start int, function string) Node {
	functions := []string{"min", "max", "round", "floor", "ceil", "abs"}
	if !slices.Contains(functions, function) {
		p.failAt(start, "there is no function %s; there are %s", function, strings.Join(functions, ", "))
	}
	call := Node{Op: function}
	for len(call.Args) == 0 || p.peek() == "," {
		p.take()
		call.Args = append(call.Args, p.sum())
	}
	p.close(`"," or ")"`)
	if takesOne := unary[function] != nil; takesOne && len(call.Args) > 1 {
		p.failAt(start, "%s takes one number", function)
	} else if !takesOne && len(call.Args) < 2 {
		p.failAt(start, "%s takes two or more numbers", function)
	}
	return call
}

func (p *parser) close(expected string) {
	if p.peek() != ")" {
		p.expected(expected)
	}
	p.take()
}

func (n Node) depth() (deepest int) {
	for _, arg := range n.Args {
		deepest = max(deepest, arg.depth()+1)
	}
	return deepest
}
