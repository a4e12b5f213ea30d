package player

import (
	"context"
	"math/rand/v2"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/names"
)

// Suggestions are the details of a name_taken refusal: names that were free just now.
type Suggestions []string

// SetName gives the caller a name that nobody else in the game has.
func (s *Service) SetName(ctx context.Context, c Caller, typed string) (Player, error) {
	name, err := names.Parse(typed)
	if err != nil {
		return Player{}, err
	}
	return s.changeMe(ctx, c, func(tx Tx, me *Player) error {
		taken, err := tx.NameIsTaken(c.Game.Row, name, me.Row)
		if err != nil {
			return err
		}
		if taken {
			return refuseTaken(tx, c.Game.Row, name)
		}
		if err := s.Ensure(tx, c, &me.Row); err != nil {
			return err
		}
		return s.setName(tx, me.Row, name)
	})
}

func (s *Service) setName(tx Tx, row int64, name names.Name) error {
	tx.AfterCommit(func() { s.profiles.Forget(row) })
	return tx.SetName(row, name)
}

func refuseTaken(r Reader, game int64, name names.Name) error {
	const wanted = 3
	free := Suggestions{}
	// Each try draws from a range twice as far out, so even a popular name soon has room.
	for least := 2; len(free) < wanted && least < 1<<30; least *= 2 {
		numbered, err := name.Numbered(least + rand.IntN(least))
		if err != nil {
			continue
		}
		taken, err := r.NameIsTaken(game, numbered, 0)
		if err != nil {
			return err
		}
		if !taken {
			free = append(free, numbered.Text)
		}
	}
	refusal := fault.New(fault.NameTaken, "another player has the name %s, or one that looks like it; choose another", fault.Quote(name.Text))
	refusal.Details = free
	return refusal
}
