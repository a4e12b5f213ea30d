package game

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/savestone/savestone/internal/scoring"
)

// CheckTargets names each board whose target is missing, means nothing, or is
// not reached by its reference run. It covers the families that use targets.
func (g *Game) CheckTargets(references map[string]*scoring.Run) (problems []string) {
	for _, name := range slices.Sorted(maps.Keys(g.Families)) {
		f := g.Families[name]
		if f.Hidden || f.Scoring == nil && f.HoldMargin == nil && len(f.Targets) == 0 {
			continue
		}
		expected := f.constantsInUse()
		for _, board := range f.boardsToCheck(g) {
			for _, problem := range append(f.checkTarget(board, references[board]), f.checkConstants(board, expected)...) {
				problems = append(problems, board+": "+problem)
			}
		}
	}
	return problems
}

// boardsToCheck lists all of a family's boards or, where there are too many for each to have a target, those that have one.
func (f *Family) boardsToCheck(g *Game) []string {
	boards := []string{f.Name}
	for _, d := range f.Dimensions {
		values := d.Values
		if d.Min != nil && *d.Max-*d.Min < MaxTargets {
			for n := *d.Min; n <= *d.Max; n++ {
				values = append(values, strconv.FormatInt(n, 10))
			}
		}
		if len(values) == 0 || len(boards)*len(values) > MaxTargets {
			return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Targets)), g.Hides)
		}
		var longer []string
		for _, start := range boards {
			for _, value := range values {
				longer = append(longer, start+"."+value)
			}
		}
		boards = longer
	}
	return boards
}

// constantsInUse lists the formula's names that some board has as a constant.
func (f *Family) constantsInUse() (names []string) {
	if f.Scoring == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.Scoring.Formula.Names), func(name string) bool {
		for _, target := range f.Targets {
			if _, has := target.Constants[name]; has {
				return false
			}
		}
		return true
	})
}

func (f *Family) checkConstants(board string, expected []string) (problems []string) {
	if _, isListed := f.Targets[board]; !isListed {
		return nil
	}
	constants := f.ConstantsOf(board)
	for _, name := range expected {
		if _, has := constants[name]; !has {
			problems = append(problems, fmt.Sprintf("it lacks the constant %s that other boards have, so a run could set it", name))
		}
	}
	return problems
}

func (f *Family) checkTarget(board string, reference *scoring.Run) (problems []string) {
	target := f.TargetOf(board)
	if target == nil {
		return []string{"it has no target"}
	}
	shown := f.FormatScore(*target)
	if f.Scoring == nil {
		return nil
	}
	if f.alwaysDividesByZero(board) {
		return []string{"its constants make the formula divide by zero, so no run can be scored"}
	}
	worst, best := f.extremes(board, math.Inf(-1))
	// Stats are rarely negative, so a target that is exactly the floor without such stats is on it too.
	usualWorst, _ := f.extremes(board, 0)
	worstBound := f.MinScore
	if f.Order == Ascending {
		worstBound = f.MaxScore
	}
	isFloor := func(floor *int64) bool { return floor != nil && !f.Better(*target, *floor) }
	if isFloor(worst) || isFloor(worstBound) || usualWorst != nil && *usualWorst == *target {
		problems = append(problems, fmt.Sprintf("its target of %s sits on the formula's floor, so every run reaches it; scale the formula's deductions to the stage", shown))
	}
	if reference == nil {
		if best != nil && f.Better(*target, *best) {
			problems = append(problems, fmt.Sprintf("its target of %s is beyond the %s that the formula can give", shown, f.FormatScore(*best)))
		}
		return problems
	}
	actions, score, err := f.ScoreRun(board, reference)
	if err != nil {
		return append(problems, "its reference run cannot be scored: "+err.Error())
	}
	if f.Better(*target, score) {
		problems = append(problems, fmt.Sprintf("its reference run counts %d actions and scores %s, which does not reach its target of %s; have the solver use `savestone score`", actions, f.FormatScore(score), shown))
	}
	return problems
}

// extremes returns the worst and the best score that the formula can give a board, or nil where there is no limit.
func (f *Family) extremes(board string, lowestStat float64) (worst, best *int64) {
	inUnits := func(value float64) *int64 {
		if units, err := f.Units(value); err == nil {
			return &units
		}
		return nil
	}
	least, most := f.Scoring.Formula.Bounds(f.ConstantsOf(board), lowestStat)
	if f.Order == Ascending {
		least, most = most, least
	}
	return inUnits(least), inUnits(most)
}

// alwaysDividesByZero tries values that only a constant could cancel.
func (f *Family) alwaysDividesByZero(board string) bool {
	constants, formula := f.ConstantsOf(board), f.Scoring.Formula
	_, err := formula.Evaluate(func(name string) (float64, error) {
		if value, isConstant := constants[name]; isConstant {
			return value, nil
		}
		return 1e6 * math.Pi * float64(1+slices.Index(formula.Names, name)), nil
	})
	return errors.Is(err, scoring.ErrDivisionByZero)
}

// Stats lists the names that the formula leaves for a run to supply.
func (f *Family) Stats() []string {
	constants := f.constantsInUse()
	return slices.DeleteFunc(slices.Clone(f.Scoring.Formula.Names), func(name string) bool {
		_, isShared := f.Scoring.Constants[name]
		return isShared || !scoring.IsName(name) || slices.Contains(constants, name)
	})
}
