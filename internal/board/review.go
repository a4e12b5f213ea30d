package board

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/rank"
)

// Ban keeps a device that resends its local best from bringing back a score that was taken away.
type Ban struct {
	// Ladder is the public one.
	Ladder, Score int64
	// RescoredAt is 0 for a score that a reviewer rejected.
	RescoredAt int64
	// RunHash is of the run that was rejected, if there was one.
	RunHash string
}

func runHash(run []byte) string {
	if run == nil {
		return ""
	}
	// Canonical, so that a run is the same however a client writes it out.
	canonical := jsontext.Value(slices.Clone(run))
	_ = canonical.Canonicalize() // it has been parsed already
	return fmt.Sprintf("%x", sha256.Sum256(canonical))
}

// checkBans refuses an entry that a player may not have on a public ladder.
func checkBans(tx Tx, family *game.Family, player, ladder int64, e Entry) error {
	if family.Scoring == nil && family.HoldMargin == nil {
		return nil
	}
	bans, err := tx.Bans(player, ladder)
	if err != nil {
		return err
	}
	isClaimed := e.Run == nil || family.Scoring == nil
	for _, ban := range bans {
		switch {
		case ban.RescoredAt == 0 && (isClaimed && ban.Score == e.Score || e.Run != nil && ban.RunHash == runHash(e.Run)):
			return fault.New(fault.ScoreRemoved, "a reviewer has removed this score; play again to set another")
		case ban.RescoredAt != 0 && isClaimed && (ban.Score == e.Score || e.AchievedAt < ban.RescoredAt):
			return fault.New(fault.ScoreOutdated, "this score was worked out under an earlier rule; send its run, or play again")
		}
	}
	return nil
}

// dropHeldUpTo deletes a player's held score once their public one is as good.
func (w scoreWriter) dropHeldUpTo(ctx context.Context, sc score) error {
	if sc.family.HoldMargin == nil {
		return nil
	}
	ladder, err := w.findLadder(ctx, sc, true)
	if err != nil {
		return err
	}
	held, found, err := w.tx.Entry(ladder.Row, *w.player)
	if !found || err != nil || sc.family.Better(held.Score, sc.value) {
		return err
	}
	return w.deleteEntry(w.tx, held)
}

// heldStanding is where a player's held score would stand. It is not found
// where they have none, or where their public score is at least as good.
func (s *Service) heldStanding(ctx context.Context, g *game.Game, public Ladder, me int64) (entry Entry, standing rank.Standing, found bool, err error) {
	family := g.Families[public.Family]
	held, found, err := s.ladder(ctx, ladderName{g.Row, public.Board, public.Period, true})
	if !found || err != nil {
		return entry, standing, false, err
	}
	reader := s.store.Read(ctx)
	if entry, found, err = reader.Entry(held.Row, me); !found || err != nil {
		return entry, standing, false, err
	}
	shown, isShown, err := reader.Entry(public.Row, me)
	if err != nil || isShown && !family.Better(entry.Score, shown.Score) {
		return entry, standing, false, err
	}
	standing, err = s.index.StandingWith(ctx, indexed(public.Row, family), me, entry.Score)
	return entry, standing, true, err
}

// HeldScore is a score that waits for review.
type HeldScore struct {
	Ladder Ladder
	player.Profile
	Entry Entry
}

// Held lists the scores of a game that wait for review.
func (s *Service) Held(ctx context.Context, g *game.Game) ([]HeldScore, error) {
	reader := s.store.Read(ctx)
	ladders, err := reader.LaddersOfGame(g.Row)
	if err != nil {
		return nil, err
	}
	var all []HeldScore
	for _, ladder := range ladders {
		if !ladder.Held {
			continue
		}
		entries, err := reader.EntriesOn(ladder.Row)
		if err != nil {
			return nil, err
		}
		profiles, err := s.profilesOf(ctx, entries)
		if err != nil {
			return nil, err
		}
		for i, entry := range entries {
			if entry, err = reader.EntryWithRun(ladder.Row, entry.Player); err != nil {
				return nil, err
			}
			all = append(all, HeldScore{ladder, profiles[i], entry})
		}
	}
	return all, nil
}

func (s *Service) profilesOf(ctx context.Context, entries []Entry) ([]player.Profile, error) {
	players := make([]int64, len(entries))
	for i, entry := range entries {
		players[i] = entry.Player
	}
	return s.players.Profiles(ctx, players)
}

// Review puts a held score on its board, or removes it for good.
func (s *Service) Review(ctx context.Context, g *game.Game, held HeldScore, approve bool) error {
	return s.store.Write(ctx, func(tx Tx) error {
		entry, err := tx.EntryWithRun(held.Ladder.Row, held.Entry.Player)
		if err != nil {
			return err
		}
		if entry.Seq != held.Entry.Seq || entry.Score != held.Entry.Score {
			return fmt.Errorf("the held score of %s on %s has just changed; list it again", held.PublicID, held.Ladder.Board)
		}
		public, _, err := tx.Ladder(g.Row, held.Ladder.Board, held.Ladder.Period, false)
		if err != nil {
			return err
		}
		if approve {
			err = s.move(tx, g.Families[public.Family], entry, public.Row, entry.Player)
		} else if err = s.deleteEntry(tx, entry); err == nil {
			err = tx.AddBan(entry.Player, Ban{Ladder: public.Row, Score: entry.Score, RunHash: runHash(entry.Run)})
		}
		if err != nil {
			return err
		}
		return announceLadder(tx, public.Row)
	})
}
