package game

import (
	"maps"
	"math"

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
