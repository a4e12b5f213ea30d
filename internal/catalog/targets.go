package catalog

import (
	"context"
	"fmt"

	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/scoring"
)

// BoardTarget is one row of a targets file.
type BoardTarget struct {
	Family, Board string
	game.Target
	// Reference is a run that reaches the target, or nil. It is never served, since it solves the stage.
	Reference *scoring.Run
}

// ApplyTargets replaces the targets of the boards that it is given, and leaves the others.
func (c *Catalog) ApplyTargets(ctx context.Context, g *game.Game, targets []BoardTarget) error {
	return c.store.Write(ctx, func(tx Tx) error {
		for _, target := range targets {
			if err := tx.PutTarget(g.Row, target); err != nil {
				return err
			}
		}
		count, err := tx.CountTargets(g.Row)
		if err != nil {
			return err
		}
		if count > game.MaxTargets {
			return fmt.Errorf("nothing was applied, because the game would have %d targets and the limit is %d", count, game.MaxTargets)
		}
		return tx.Announce(subject)
	})
}

// References returns a game's reference runs, by board.
func (c *Catalog) References(ctx context.Context, g *game.Game) (map[string]*scoring.Run, error) {
	return c.store.Read(ctx).ReferenceRuns(g.Row)
}
