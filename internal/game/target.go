package game

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/number"
	"github.com/savestone/savestone/internal/scoring"
)

// MaxTargets is the most boards of a game that can have a target or constants.
const MaxTargets = 20_000

// Target is what one board has of its own.
type Target struct {
	// Score is as a person writes it, so that it outlasts a change of decimals. It is nil for no target.
	Score     *float64
	Constants map[string]float64
}

// SetTarget is for a family that is still being put together.
func (f *Family) SetTarget(board string, target Target) {
	if f.Targets == nil {
		f.Targets = map[string]Target{}
	}
	f.Targets[board] = target
}

// Units turns a value into the family's units, rounding half away from zero.
func (f *Family) Units(value float64) (int64, error) {
	units := math.Round(value * math.Pow10(f.Decimals))
	if limit := number.Limit(f.Decimals); math.Abs(units) > float64(limit) {
		return 0, fault.New(fault.ScoreOutOfRange, "the score %g %v; the limit is ±%s", value, number.ErrRange, f.FormatScore(limit))
	}
	return int64(units), nil
}

// TargetOf returns a board's target, or nil.
func (f *Family) TargetOf(board string) *int64 {
	if score := f.Targets[board].Score; score != nil {
		if units, err := f.Units(*score); err == nil {
			return &units
		}
	}
	return nil
}

// ConstantsOf returns a board's constants over the family's.
func (f *Family) ConstantsOf(board string) map[string]float64 {
	constants := map[string]float64{}
	if f.Scoring != nil {
		maps.Copy(constants, f.Scoring.Constants)
	}
	maps.Copy(constants, f.Targets[board].Constants)
	return constants
}

// ScoreRun returns a run's counted actions and its score on a board.
func (f *Family) ScoreRun(board string, run *scoring.Run) (actions int, score int64, err error) {
	if f.Scoring == nil {
		return 0, 0, fault.New(fault.RunInvalid, "board %q has no formula to score a run with; send a score, or add [boards.%s.scoring] to the game file", board, f.Name)
	}
	actions, value, err := f.Scoring.Score(run, f.ConstantsOf(board))
	if err != nil {
		return 0, 0, err
	}
	if score, err = f.Units(value); err != nil {
		return 0, 0, err
	}
	return actions, score, f.checkBounds(score)
}

// Holds reports whether a score is so far beyond its board's target that it waits for review.
func (f *Family) Holds(board string, score int64) bool {
	target := f.TargetOf(board)
	return f.HoldMargin != nil && target != nil && f.Better(score, *target) && max(score-*target, *target-score) > *f.HoldMargin
}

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
			return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Targets)), func(board string) bool {
				_, hidden := g.FamilyOf(board)
				return hidden != nil
			})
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
	worst, best := f.Scoring.Formula.Bounds(f.ConstantsOf(board))
	worstBound := f.MinScore
	if f.Order == Ascending {
		worst, best, worstBound = best, worst, f.MaxScore
	}
	if floor, err := f.Units(worst); err == nil && !f.Better(*target, floor) || worstBound != nil && !f.Better(*target, *worstBound) {
		problems = append(problems, fmt.Sprintf("its target of %s sits on the formula's floor, so every run reaches it; scale the formula's deductions to the stage", shown))
	}
	if reference == nil {
		if ceiling, err := f.Units(best); err == nil && f.Better(*target, ceiling) {
			problems = append(problems, fmt.Sprintf("its target of %s is beyond the %s that the formula can give", shown, f.FormatScore(ceiling)))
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
