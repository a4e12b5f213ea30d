package board

import (
	"context"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
)

// Replay is the run behind an entry.
type Replay struct {
	Period string
	Family *game.Family
	Entry  Entry
}

// Replay returns the run behind a player's entry on a board.
func (s *Service) Replay(ctx context.Context, c player.Caller, board, period, publicID string) (Replay, error) {
	family, err := c.Game.FamilyOf(board)
	if err != nil {
		return Replay{}, err
	}
	ladder, err := s.ladderToRead(ctx, c.Game, family, Query{Board: board, Period: period})
	if err != nil {
		return Replay{}, err
	}
	owners, err := s.players.WithIDs(ctx, c.Game.Row, []string{publicID})
	replay := Replay{Period: ladder.Period, Family: family}
	if err == nil && len(owners) == 1 {
		replay.Entry, err = s.store.Read(ctx).EntryWithRun(ladder.Row, owners[0])
	}
	if err == nil && replay.Entry.Run == nil {
		err = fault.New(fault.RunUnknown, "that player has no run on this board; an entry that has one shows has_run")
	}
	return replay, err
}

// Drift is the latest run on a board for which a player's game claimed another score than the rule gives.
type Drift struct {
	Family, Board   string
	Claimed, Scored int64
	At              int64
}

// DriftSummary is a board's latest drift, and how many players have had some.
type DriftSummary struct {
	Drift
	Players int
}

// Drift lists the boards on which a game and its rule have disagreed.
func (s *Service) Drift(ctx context.Context, g *game.Game) ([]DriftSummary, error) {
	return s.store.Read(ctx).DriftByBoard(g.Row)
}
