package board

import (
	"cmp"
	"context"
	"slices"

	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/scoring"
)

const rescoredPerCommit = 1000

// RescoreQuery chooses what to rescore.
type RescoreQuery struct {
	// Board is a board, a family, or empty for all.
	Board      string
	AllPeriods bool
	DryRun     bool
}

// Move is an entry whose score or rank a rescore changes, or whose run the rule cannot score.
type Move struct {
	Ladder Ladder
	player.Profile
	OldScore, NewScore int64
	OldRank, NewRank   int
	Failure            error
}

// Rescore works out kept runs again under the present rule. It reports each
// ladder's moves once they are stored, and returns how many runs it read.
func (s *Service) Rescore(ctx context.Context, g *game.Game, q RescoreQuery, report func(Move)) (runs int, err error) {
	if _, notFamily := g.Family(q.Board); notFamily != nil && q.Board != "" {
		if _, err := g.FamilyOf(q.Board); err != nil {
			return 0, err
		}
	}
	ladders, err := s.store.Read(ctx).LaddersOfGame(g.Row)
	if err != nil {
		return 0, err
	}
	for _, ladder := range ladders {
		family := g.Families[ladder.Family]
		isChosen := q.Board == "" || q.Board == ladder.Family || q.Board == ladder.Board
		if !isChosen || family.Scoring == nil || !q.AllPeriods && ladder.Period != family.PeriodAt(s.now()).ID {
			continue
		}
		read, err := s.rescoreLadder(ctx, g, ladder, q.DryRun, report)
		if runs += read; err != nil {
			return runs, err
		}
	}
	return runs, nil
}

func (s *Service) rescoreLadder(ctx context.Context, g *game.Game, ladder Ladder, dryRun bool, report func(Move)) (runs int, err error) {
	family, reader := g.Families[ladder.Family], s.store.Read(ctx)
	entries, err := reader.EntriesOn(ladder.Row)
	if err != nil {
		return 0, err
	}
	profiles, err := s.profilesOf(ctx, entries)
	if err != nil {
		return 0, err
	}
	moves := make([]Move, len(entries))
	var changed []int64
	for i, entry := range entries {
		moves[i] = Move{Ladder: ladder, Profile: profiles[i], OldScore: entry.Score, NewScore: entry.Score}
		if !entry.HasRun {
			continue
		}
		runs++
		if entry, err = reader.EntryWithRun(ladder.Row, entry.Player); err != nil {
			return runs, err
		}
		if moves[i].NewScore, moves[i].Failure = scoreAgain(family, ladder.Board, entry); moves[i].NewScore != entry.Score {
			changed = append(changed, entry.Player)
		}
	}
	for players := range slices.Chunk(changed, rescoredPerCommit) {
		if !dryRun {
			if err := s.store.Write(ctx, func(tx Tx) error { return s.storeRescored(tx, g, ladder, players) }); err != nil {
				return runs, err
			}
		}
	}
	rankBy(family, moves, func(m *Move) (int64, *int) { return m.OldScore, &m.OldRank })
	rankBy(family, moves, func(m *Move) (int64, *int) { return m.NewScore, &m.NewRank })
	for _, move := range moves {
		if move.Failure != nil || move.NewScore != move.OldScore || move.NewRank != move.OldRank && !ladder.Held {
			report(move)
		}
	}
	return runs, nil
}

// scoreAgain returns the entry's own score where its run cannot be scored.
func scoreAgain(family *game.Family, board string, entry Entry) (int64, error) {
	if entry.Run == nil {
		return entry.Score, nil
	}
	run, err := scoring.ParseRun(entry.Run)
	if err != nil {
		return entry.Score, err
	}
	_, score, err := family.ScoreRun(board, run)
	if err != nil {
		return entry.Score, err
	}
	return score, nil
}

// storeRescored reads each entry afresh, because its player may have improved it meanwhile.
func (s *Service) storeRescored(tx Tx, g *game.Game, ladder Ladder, players []int64) error {
	public, _, err := tx.Ladder(g.Row, ladder.Board, ladder.Period, false)
	if err != nil {
		return err
	}
	for _, player := range players {
		entry, err := tx.EntryWithRun(ladder.Row, player)
		if err != nil {
			return err
		}
		ban := Ban{Ladder: public.Row, Score: entry.Score, RescoredAt: s.now().UnixMilli()}
		if entry.Score, _ = scoreAgain(g.Families[ladder.Family], ladder.Board, entry); entry.Score == ban.Score {
			continue
		}
		if err := tx.AddBan(player, ban); err != nil {
			return err
		}
		if family := g.Families[ladder.Family]; ladder.Held && !family.Holds(ladder.Board, entry.Score) {
			err = s.move(tx, family, entry, public.Row, player)
		} else {
			err = s.putEntry(tx, entry)
		}
		if err != nil {
			return err
		}
	}
	return announceLadder(tx, public.Row)
}

// rankBy sorts moves by one of their scores and fills in the rank that goes with it.
func rankBy(family *game.Family, moves []Move, side func(*Move) (score int64, rank *int)) {
	slices.SortStableFunc(moves, func(a, b Move) int {
		scoreA, _ := side(&a)
		scoreB, _ := side(&b)
		if family.Order == game.Ascending {
			return cmp.Compare(scoreA, scoreB)
		}
		return cmp.Compare(scoreB, scoreA)
	})
	var tiedScore int64
	var tiedRank int
	for i := range moves {
		score, rank := side(&moves[i])
		if i == 0 || score != tiedScore {
			tiedScore, tiedRank = score, i+1
		}
		*rank = tiedRank
	}
}
