// Package account holds the rules that reach across all that a player has: recovery, export and erasure.
package account

import (
	"context"

	"github.com/savestone/savestone/internal/board"
	"github.com/savestone/savestone/internal/catalog"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/save"
	"github.com/savestone/savestone/internal/supporter"
)

// Reader is the storage that reading accounts needs.
type Reader interface {
	player.Reader
	board.Reader
	save.Reader
}

// Tx is the storage that changing accounts needs.
type Tx interface {
	board.Tx
	save.Tx
	supporter.Tx
}

// Store opens readers and transactions.
type Store interface {
	Read(ctx context.Context) Reader
	Write(ctx context.Context, change func(Tx) error) error
}

// Service applies the rules about accounts.
type Service struct {
	store   Store
	games   *catalog.Catalog
	players *player.Service
	boards  *board.Service
	saves   *save.Service
}

// New returns a Service.
func New(store Store, games *catalog.Catalog, players *player.Service, boards *board.Service, saves *save.Service) *Service {
	return &Service{store, games, players, boards, saves}
}

// Summary is what a phrase brings back.
type Summary struct {
	player.Player
	Saves []save.Revision
}

func summarise(r Reader, row int64) (Summary, error) {
	p, err := r.Player(row)
	if err != nil {
		return Summary{}, err
	}
	saves, err := r.CurrentRevisions(row)
	return Summary{p, saves}, err
}

// Preview shows what Recover would bring back.
func (s *Service) Preview(ctx context.Context, c player.Caller, typedPhrase string) (Summary, error) {
	if _, err := s.players.Find(ctx, c); err != nil {
		return Summary{}, err
	}
	reader := s.store.Read(ctx)
	owner, err := player.WithPhrase(reader, c.Game.Row, typedPhrase)
	if err != nil {
		return Summary{}, err
	}
	return summarise(reader, owner.Row)
}

// Recover gives the caller's key to the phrase's player. If the caller's own
// player has no phrase, nothing could reach it afterwards, so it is folded in.
func (s *Service) Recover(ctx context.Context, c player.Caller, typedPhrase string) (summary Summary, err error) {
	err = s.store.Write(ctx, func(tx Tx) error {
		me, err := player.MeIn(tx, c)
		if err != nil {
			return err
		}
		owner, err := player.WithPhrase(tx, c.Game.Row, typedPhrase)
		switch {
		case err != nil || owner.Row == me.Row:
		case me.Row == 0 || me.PhraseHash != nil:
			err = s.players.MoveKey(tx, c, me.Row, owner.Row)
		default:
			err = s.fold(ctx, tx, c.Game.ID, me, owner)
		}
		if err != nil {
			return err
		}
		summary, err = summarise(tx, owner.Row)
		return err
	})
	return summary, err
}

func (s *Service) fold(ctx context.Context, tx Tx, gameID string, from, into player.Player) error {
	g, err := s.games.Game(ctx, gameID)
	if err != nil {
		return err
	}
	if err := s.boards.Fold(tx, g, from.Row, into.Row); err != nil {
		return err
	}
	if err := s.saves.Fold(tx, from.Row, into.Row); err != nil {
		return err
	}
	if err := tx.CopyRedemptions(from.Row, into.Row); err != nil {
		return err
	}
	return s.players.Fold(tx, g.Row, from, into)
}

// Erase deletes all that is held on the caller's player and revokes their keys.
func (s *Service) Erase(ctx context.Context, c player.Caller, typedPhrase string) error {
	return s.store.Write(ctx, func(tx Tx) error {
		me, err := player.MeIn(tx, c)
		if err != nil {
			return err
		}
		if me.Row == 0 {
			// A score may still be on its way, and must not bring the player into being.
			return s.players.MoveKey(tx, c, 0, 0)
		}
		if err := me.Confirm(typedPhrase, "phrase"); err != nil {
			return err
		}
		if err := s.boards.Erase(tx, me.Row); err != nil {
			return err
		}
		return s.players.Erase(tx, c.Game.Row, me.Row)
	})
}

// Export is all that is held on a player.
type Export struct {
	Game    *game.Game
	Player  player.Player
	Devices []player.Device
	Scores  []board.Holding
	Drift   []board.Drift
	Slots   []save.Slot
	// Run fetches the run behind an entry.
	Run func(board.Entry) ([]byte, error)
	// Content fetches a revision's bytes, which are too many to hold at once.
	Content func(save.Revision) ([]byte, error)
}

// Export gathers all that is held on the caller's player.
func (s *Service) Export(ctx context.Context, c player.Caller) (e Export, err error) {
	if e.Player, err = s.players.Me(ctx, c); err != nil {
		return e, err
	}
	reader, me := s.store.Read(ctx), e.Player.Row
	if e.Devices, err = reader.Devices(me); err != nil {
		return e, err
	}
	if e.Scores, err = board.HoldingsOf(reader, me); err != nil {
		return e, err
	}
	if e.Drift, err = reader.DriftOf(me); err != nil {
		return e, err
	}
	e.Run = func(entry board.Entry) ([]byte, error) {
		entry, err := reader.EntryWithRun(entry.Ladder, me)
		return entry.Run, err
	}
	if e.Slots, err = save.SlotsOf(reader, me); err != nil {
		return e, err
	}
	e.Content = func(r save.Revision) ([]byte, error) { return save.Content(reader, me, r.Slot, r.Hash) }
	// The game is read last, so that it has every board that the scores name.
	e.Game, err = s.games.Game(ctx, c.Game.ID)
	return e, err
}
