// Package scoring turns a run into a score, by a rule that the server, the SDKs and a solver share.
package scoring

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
)

// Formula is arithmetic on named numbers. It is stored as its text.
type Formula struct {
	text string
	Tree Node
	// Names lists each name that the formula uses.
	Names []string
}

// Node is an operation if it has an Op, a name if it has a Name, and otherwise a number.
type Node struct {
	Op     string
	Args   []Node
	Name   string
	Number float64
}

// MarshalJSON writes a number, a name as a string, or [op, args...].
func (n Node) MarshalJSON() ([]byte, error) {
	switch {
	case n.Op != "":
		list := []any{n.Op}
		for _, arg := range n.Args {
			list = append(list, arg)
		}
		return json.Marshal(list)
	case n.Name != "":
		return json.Marshal(n.Name)
	default:
		return json.Marshal(n.Number)
	}
}

func (f Formula) String() string { return f.text }

// MarshalText writes the formula as it was typed.
func (f Formula) MarshalText() ([]byte, error) { return []byte(f.text), nil }

// UnmarshalText parses a formula.
func (f *Formula) UnmarshalText(text []byte) (err error) {
	*f, err = Parse(string(text))
	return err
}

// Only operations that IEEE 754 defines exactly are here, so every language gets the same bits.
var (
	unary  = map[string]func(float64) float64{"neg": func(x float64) float64 { return -x }, "abs": math.Abs, "round": math.Round, "floor": math.Floor, "ceil": math.Ceil}
	binary = map[string]func(a, b float64) float64{
		"+":   func(a, b float64) float64 { return a + b },
		"-":   func(a, b float64) float64 { return a - b },
		"*":   func(a, b float64) float64 { return a * b },
		"/":   func(a, b float64) float64 { return a / b },
		"min": math.Min,
		"max": math.Max,
	}
)

// The ways in which arithmetic fails.
var (
	ErrDivisionByZero = errors.New("the formula divides by zero")
	ErrNotFinite      = errors.New("the formula's result is not finite")
)

// Evaluate works the formula out in float64, one operation at a time.
func (f Formula) Evaluate(valueOf func(name string) (float64, error)) (float64, error) {
	return f.Tree.evaluate(valueOf)
}

func (n Node) evaluate(valueOf func(string) (float64, error)) (float64, error) {
	if n.Name != "" {
		return valueOf(n.Name)
	}
	if n.Op == "" {
		return n.Number, nil
	}
	result, err := n.Args[0].evaluate(valueOf)
	if err != nil {
		return 0, err
	}
	if apply, isUnary := unary[n.Op]; isUnary {
		return apply(result), nil
	}
	for _, arg := range n.Args[1:] {
		next, err := arg.evaluate(valueOf)
		if err != nil {
			return 0, err
		}
		if n.Op == "/" && next == 0 {
			if arg.Name != "" {
				return 0, fmt.Errorf("%w, since %s is 0", ErrDivisionByZero, arg.Name)
			}
			return 0, ErrDivisionByZero
		}
		if result = binary[n.Op](result, next); math.IsInf(result, 0) {
			return 0, ErrNotFinite
		}
	}
	return result, nil
}

// span is the least and the most that a value can be.
type span struct{ least, most float64 }

var anything = span{math.Inf(-1), math.Inf(1)}

// Bounds returns limits that no run's score can pass, given a board's constants
// and the lowest that a stat can be. Either limit may be infinite.
func (f Formula) Bounds(constants map[string]float64, lowestStat float64) (least, most float64) {
	s := f.Tree.span(constants, lowestStat)
	return s.least, s.most
}

func (n Node) span(constants map[string]float64, lowestStat float64) span {
	value, isConstant := constants[n.Name]
	switch {
	case n.Name == actionsName:
		return span{0, math.Inf(1)}
	case isConstant:
		return span{value, value}
	case n.Name != "":
		return span{lowestStat, math.Inf(1)}
	case n.Op == "":
		return span{n.Number, n.Number}
	}
	s := n.Args[0].span(constants, lowestStat)
	if apply, isUnary := unary[n.Op]; isUnary {
		// abs turns at 0, and the others never turn.
		return spanOf(apply(s.least), apply(s.most), apply(max(s.least, min(0, s.most))))
	}
	for _, arg := range n.Args[1:] {
		next, apply := arg.span(constants, lowestStat), binary[n.Op]
		if n.Op == "/" && next.least == 0 && next.most > 0 {
			next.least = math.SmallestNonzeroFloat64 // a divisor of 0 gives no score
		}
		if n.Op == "/" && next.least <= 0 && next.most >= 0 {
			return anything
		}
		s = spanOf(apply(s.least, next.least), apply(s.least, next.most), apply(s.most, next.least), apply(s.most, next.most))
	}
	return s
}

func spanOf(corners ...float64) span {
	// A corner such as 0 × ∞ lies between the others.
	if corners = slices.DeleteFunc(corners, math.IsNaN); len(corners) == 0 {
		return anything
	}
	return span{slices.Min(corners), slices.Max(corners)}
}
