package game

import (
	"slices"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/scoring"
	"github.com/savestone/savestone/internal/tomlfile"
)

// The limits of a scoring table.
const (
	MaxConstants   = 64
	maxActionRules = 100
)

func readScoring(family *tomlfile.Table) *scoring.Rule {
	if family.Value("scoring") == nil {
		return nil
	}
	table := family.Table("scoring")
	rule := &scoring.Rule{
		Formula: readFormula(table), Merge: readMerges(table), Free: table.Strings("free"), Restart: table.Strings("restart"),
		Constants: readConstants(table.Table("constants")), RequireRun: table.Bool("require_run"),
	}
	if len(rule.Merge)+len(rule.Free)+len(rule.Restart) > maxActionRules {
		table.Fail("merge", "merge, free and restart have at most %d items together", maxActionRules)
		return nil
	}
	for _, kind := range rule.Free {
		if slices.Contains(rule.Restart, kind) {
			table.Fail("restart", "%s is in both free and restart; keep it in one", fault.Quote(kind))
		}
	}
	for _, pair := range rule.Merge {
		for _, kind := range pair {
			if slices.Contains(rule.Free, kind) || slices.Contains(rule.Restart, kind) {
				table.Fail("merge", "%s costs nothing already, so it cannot be merged; keep it in one list", fault.Quote(kind))
			}
		}
	}
	table.RefuseUnknown()
	return rule
}

func readFormula(table *tomlfile.Table) scoring.Formula {
	if table.Value("formula") == nil {
		table.Fail("formula", `formula is missing; add one such as formula = "10000 - 100 * actions"`)
	}
	formula, err := scoring.Parse(table.String("formula", "0"))
	if err != nil {
		table.Fail("formula", "the formula cannot be read: %v", err)
	}
	return formula
}

func readMerges(table *tomlfile.Table) (merges [][2]string) {
	pairs, isRight := table.Value("merge").([]any)
	for _, item := range pairs {
		var merge [2]string
		if pair, _ := item.([]any); len(pair) == len(merge) {
			merge[0], _ = pair[0].(string)
			merge[1], _ = pair[1].(string)
		}
		merges, isRight = append(merges, merge), isRight && merge[0] != "" && merge[1] != ""
	}
	if !isRight && table.Value("merge") != nil {
		table.Fail("merge", `merge must be a list of pairs, such as [["move", "attack"]]`)
	}
	return merges
}

func readConstants(table *tomlfile.Table) map[string]float64 {
	constants := map[string]float64{}
	for i, name := range table.Keys() {
		text, isNumber := table.Number(name)
		value, isFinite := scoring.Number([]byte(text))
		switch {
		case i == MaxConstants:
			table.Fail(name, "a board has at most %d constants", MaxConstants)
		case !scoring.IsName(name):
			table.Fail(name, "a constant cannot be named %s; use letters, digits and _, and not the name actions", fault.Quote(name))
		case isNumber && !isFinite:
			table.Fail(name, "%s must be a finite number", name)
		}
		constants[name] = value
	}
	return constants
}
