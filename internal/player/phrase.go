package player

import (
	"bytes"
	"context"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/phrase"
)

// SetPhrase gives the caller a recovery phrase. replaces is their present one, if they have one.
func (s *Service) SetPhrase(ctx context.Context, c Caller, typed, replaces string) (Player, error) {
	hash := phrase.Hash(typed)
	return s.changeMe(ctx, c, func(tx Tx, me *Player) error {
		if bytes.Equal(me.PhraseHash, hash) {
			return nil
		}
		if err := phrase.Validate(typed); err != nil {
			return err
		}
		if err := me.Confirm(replaces, "replaces"); err != nil {
			return err
		}
		owner, err := tx.PlayerWithPhrase(c.Game.Row, hash)
		if err != nil {
			return err
		}
		if owner != 0 {
			return fault.New(fault.PhraseTaken, "this phrase already belongs to a player; recover with it, or make a new one")
		}
		if err := s.Ensure(tx, c, &me.Row); err != nil {
			return err
		}
		return tx.SetPhrase(me.Row, hash)
	})
}

// Confirm guards what a stolen device must not do: it needs the player's phrase, if they have one.
// field names where the phrase is to be sent.
func (p Player) Confirm(typed, field string) error {
	switch {
	case p.PhraseHash == nil || bytes.Equal(p.PhraseHash, phrase.Hash(typed)):
		return nil
	case typed == "":
		return fault.New(fault.PhraseRequired, "this needs the player's recovery phrase; send it as %q", field)
	default:
		return fault.New(fault.PhraseWrong, "%q is not this player's recovery phrase; check it for a typo", field)
	}
}

// WithPhrase returns the player whom a phrase recovers.
func WithPhrase(r Reader, game int64, typed string) (Player, error) {
	row, err := r.PlayerWithPhrase(game, phrase.Hash(typed))
	if err != nil {
		return Player{}, err
	}
	if row != 0 {
		return r.Player(row)
	}
	if err := phrase.Validate(typed); err != nil {
		return Player{}, err
	}
	return Player{}, fault.New(fault.PhraseUnknown, "no player of this game has that phrase; check that it is for this game and is the latest one")
}
