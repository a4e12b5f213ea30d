package board

import (
	"cmp"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/number"
)

// Holding is all that one ladder holds on a player.
type Holding struct {
	Ladder   Ladder
	Entry    Entry
	ScoreIDs []string
}

// HoldingsOf lists a player's entries in every period, on hidden boards too.
func HoldingsOf(r Reader, player int64) ([]Holding, error) {
	entries, err := r.EntriesOf(player)
	if err != nil {
		return nil, err
	}
	rows := make([]int64, len(entries))
	for i, entry := range entries {
		rows[i] = entry.Ladder
	}
	ladders, err := r.Ladders(rows)
	if err != nil {
		return nil, err
	}
	receipts, err := r.ReceiptsOf(player)
	if err != nil {
		return nil, err
	}
	ids := map[int64][]string{}
	for _, receipt := range receipts {
		ids[receipt.Ladder] = append(ids[receipt.Ladder], receipt.ID)
	}
	holdings := make([]Holding, len(entries))
	for i, entry := range entries {
		holdings[i] = Holding{ladders[entry.Ladder], entry, ids[entry.Ladder]}
	}
	return holdings, nil
}

// Fold moves one player's entries to another, each by its board's rule.
func (s *Service) Fold(tx Tx, g *game.Game, from, into int64) error {
	holdings, err := HoldingsOf(tx, from)
	if err != nil {
		return err
	}
	twice, err := countedTwice(tx, from, into)
	if err != nil {
		return err
	}
	for _, holding := range holdings {
		if g.Families[holding.Ladder.Family].Keep == game.Sum {
			holding.Entry.Score -= twice[holding.Ladder.Row]
		}
		if err := s.foldOne(tx, g, holding, into); err != nil {
			return err
		}
	}
	return tx.CopyScoreRecords(from, into)
}

// foldOne drops an entry that into could not have sent, so a new key is no way around a ban.
func (s *Service) foldOne(tx Tx, g *game.Game, h Holding, into int64) error {
	family := g.Families[h.Ladder.Family]
	public, _, err := tx.Ladder(g.Row, h.Ladder.Board, h.Ladder.Period, false)
	if err != nil {
		return err
	}
	entry, err := tx.EntryWithRun(h.Entry.Ladder, h.Entry.Player)
	if err != nil {
		return err
	}
	if err := checkBans(tx, family, into, public.Row, entry); fault.As(err) != nil {
		return s.deleteEntry(tx, entry)
	} else if err != nil {
		return err
	}
	return s.move(tx, family, h.Entry, h.Ladder.Row, into)
}

// countedTwice adds up, for each of from's ladders, the scores that into has
// too, as when a queue is sent again under a new key.
func countedTwice(r Reader, from, into int64) (map[int64]int64, error) {
	theirs, err := r.ReceiptsOf(into)
	if err != nil {
		return nil, err
	}
	known := map[Receipt]bool{}
	for _, receipt := range theirs {
		receipt.Ladder = 0
		known[receipt] = true
	}
	mine, err := r.ReceiptsOf(from)
	twice := map[int64]int64{}
	for _, receipt := range mine {
		if known[Receipt{ID: receipt.ID, BoardRow: receipt.BoardRow, Score: receipt.Score}] {
			twice[receipt.Ladder] += receipt.Score
		}
	}
	return twice, err
}

// move takes an entry to another ladder or player, and merges it with the one there.
func (s *Service) move(tx Tx, family *game.Family, entry Entry, ladder, player int64) error {
	moved, err := tx.EntryWithRun(entry.Ladder, entry.Player)
	if err != nil {
		return err
	}
	moved.Score = entry.Score
	if err := s.deleteEntry(tx, moved); err != nil {
		return err
	}
	there, err := tx.EntryWithRun(ladder, player)
	if err != nil {
		return err
	}
	if there.Seq != 0 {
		moved = merge(family, there, moved, tx.NextSeq())
	}
	moved.Ladder, moved.Player, moved.HasRun = ladder, player, there.HasRun
	return s.putEntry(tx, moved)
}

func merge(family *game.Family, a, b Entry, seq int64) Entry {
	if family.Keep == game.Best {
		if family.Better(a.Score, b.Score) || a.Score == b.Score && a.Seq < b.Seq {
			return a
		}
		return b
	}
	latest := b
	if cmp.Or(cmp.Compare(a.AchievedAt, b.AchievedAt), cmp.Compare(a.Seq, b.Seq)) > 0 {
		latest = a
	}
	if family.Keep == game.Sum {
		// A total stops at the limit, because nothing may block a recovery.
		limit := number.Limit(family.Decimals)
		latest.Score, latest.Seq = max(-limit, min(a.Score+b.Score, limit)), seq
	}
	return latest
}

// Erase takes a player off every ladder.
func (s *Service) Erase(tx Tx, player int64) error {
	entries, err := tx.EntriesOf(player)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := s.deleteEntry(tx, entry); err != nil {
			return err
		}
	}
	return nil
}
