package game

import (
	"errors"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/number"
)

// ParseScore reads a submitted score into the family's units and checks its bounds.
func (f *Family) ParseScore(text string) (int64, error) {
	score, err := number.Parse(text, f.Decimals)
	switch {
	case errors.Is(err, number.ErrRange):
		return 0, fault.New(fault.ScoreOutOfRange, "the score %s %v; the limit is ±%s", fault.Quote(text), err, f.FormatScore(number.Limit(f.Decimals)))
	case errors.Is(err, number.ErrFraction):
		return 0, fault.New(fault.ScoreInvalid, "the score %s %v; round it, or give board %q decimals", fault.Quote(text), err, f.Name)
	case err != nil:
		return 0, fault.New(fault.ScoreInvalid, "the score %s %v; write it like 1200 or 61.234", fault.Quote(text), err)
	}
	return score, f.checkBounds(score)
}

func (f *Family) checkBounds(score int64) error {
	switch {
	case f.MinScore != nil && score < *f.MinScore:
		return fault.New(fault.ScoreOutOfRange, "the score %s is under the board's min_score of %s", f.FormatScore(score), f.FormatScore(*f.MinScore))
	case f.MaxScore != nil && score > *f.MaxScore:
		return fault.New(fault.ScoreOutOfRange, "the score %s is over the board's max_score of %s", f.FormatScore(score), f.FormatScore(*f.MaxScore))
	}
	return nil
}

// FormatScore writes a stored score as the number that was submitted.
func (f *Family) FormatScore(score int64) string { return number.Format(score, f.Decimals) }

// Better reports whether score a ranks strictly above b.
func (f *Family) Better(a, b int64) bool {
	if f.Order == Ascending {
		return a < b
	}
	return a > b
}
