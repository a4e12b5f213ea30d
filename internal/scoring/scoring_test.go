package scoring

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestABadFormulaIsRefusedWithItsPosition(t *testing.T) {
	for formula, want := range map[string]string{
		"":             "at character 1, expected a number",
		"1 +":          "at character 4, expected a number, a name or \"(\" and found the end",
		"(1 + 2":       `at character 7, expected ")"`,
		"1 + 2)":       `at character 6, expected one of + - * / and found ")"`,
		"2 actions":    "at character 3",
		"2 ^ 3":        "at character 3",
		"2 ** 3":       "at character 4",
		"1\u00a0− é":   `at character 3, expected one of + - * / and found "−"`,
		"1 + now()":    "at character 5, there is no function now",
		"round(1, 2)":  "at character 1, round takes one",
		"1 + max(1)":   "at character 5, max takes two or more",
		"max(1, )":     "at character 8",
		"1e999":        "too large",
		"10,000 - x":   "at character 3",
		"stats.damage": "at character 6",

		strings.Repeat("-", 65) + "1": "more than 64 operations deep",
		strings.Repeat("(", 2001):     "the limit is 2000",
	} {
		if _, err := Parse(formula); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", formula, err, want)
		}
	}
}

func TestBoundsFindTheFloor(t *testing.T) {
	for formula, want := range map[string]float64{
		"max(0, 10000 - 200 * damage)":            0,
		"round(max(lowest, 100 - actions) * 2.5)": 25,
		"1000 - min(900, actions * damage)":       100,
		"abs(damage) + 5":                         5,
		"1000 - damage":                           math.Inf(-1),
		"max(0, 100 - actions) + bonus":           math.Inf(-1),
	} {
		parsed, _ := Parse(formula)
		if least, _ := parsed.Bounds(map[string]float64{"lowest": 10}, math.Inf(-1)); least != want {
			t.Errorf("%s: the floor is %v, want %v", formula, least, want)
		}
	}
}

func randomFormula(random *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"0", "1", "2.5", "actions", "stat", "constant"}[random.IntN(6)]
	}
	shape := []string{"(A + B)", "(A - B)", "(A * B)", "(A / B)", "min(A, B)", "max(A, B)", "-A", "abs(A)", "round(A)", "floor(A)", "ceil(A)"}[random.IntN(11)]
	return strings.NewReplacer("A", randomFormula(random, depth-1), "B", randomFormula(random, random.IntN(depth))).Replace(shape)
}

func TestNoValuePassesTheBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		formula, err := Parse(randomFormula(random, 1+random.IntN(4)))
		if err != nil {
			t.Fatal(err)
		}
		least, most := formula.Bounds(map[string]float64{"constant": -3}, -2)
		values := map[string]float64{"constant": -3, "actions": float64(random.IntN(4)), "stat": float64(random.IntN(9)-4) / 2}
		value, err := formula.Evaluate(func(name string) (float64, error) { return values[name], nil })
		if err == nil && (value < least || value > most) {
			t.Fatalf("%s is %v with %v, outside %v to %v", formula, value, values, least, most)
		}
	}
}
