package board

import (
	"context"
	"fmt"

	"github.com/savestone/savestone/internal/game"
)

// Imported is a score of somebody who has no key.
type Imported struct {
	// Reference tells the player from others, in this import and in later ones.
	Reference, Name string
	Submission
}

// Check refuses a submission that could not be stored whatever the board holds.
func (s *Service) Check(g *game.Game, submission Submission) error {
	_, err := check(g, submission, s.now())
	return err
}

// Import stores scores in one transaction, all or none, and counts those that changed an entry.
func (s *Service) Import(ctx context.Context, gameID string, scores []Imported) (stored int, err error) {
	err = s.store.Write(ctx, func(tx Tx) error {
		g, err := s.games.Game(ctx, gameID)
		if err != nil {
			return err
		}
		stored = 0
		changed := map[int64]bool{}
		for _, imported := range scores {
			row, err := s.players.EnsureImported(tx, g.Row, imported.Reference, imported.Name)
			if err != nil {
				return err
			}
			result, err := scoreWriter{s, tx, g, &row, func() error { return nil }}.submit(ctx, imported.Submission)
			if err != nil {
				return fmt.Errorf("the score of %q: %w", imported.Name, err)
			}
			if result.Status == Stored {
				stored++
				changed[result.ladder] = true
			}
		}
		for ladder := range changed {
			if err := announceLadder(tx, ladder); err != nil {
				return err
			}
		}
		return nil
	})
	return stored, err
}
