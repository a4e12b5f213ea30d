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
	Receipts []Receipt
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
	byLadder := map[int64][]Receipt{}
	for _, receipt := range receipts {
		byLadder[receipt.Ladder] = append(byLadder[receipt.Ladder], receipt)
	}
	holdings := make([]Holding, len(entries))
	for i, entry := range entries {
		holdings[i] = Holding{ladders[entry.Ladder], entry, byLadder[entry.Ladder]}
	}
	return holdings, nil
}

// Fold moves one player's entries to another, each by its board's rule.
func (s *Service) Fold(tx Tx, g *game.Game, from, into int64) error {
	holdings, err := HoldingsOf(tx, from)
	if err != nil {
		return err
	}
	receipts, err := tx.ReceiptsOf(into)
	if err != nil {
		return err
	}
	counted := map[Receipt]bool{}
	for _, receipt := range receipts {
		counted[receipt.inAnyPeriod()] = true
	}
	for _, holding := range holdings {
		if err := s.foldOne(tx, g, holding, into, counted); err != nil {
			return err
		}
	}
	return tx.CopyScoreRecords(from, into)
}

func (r Receipt) inAnyPeriod() Receipt {
	r.Ladder = 0
	return r
}

// foldOne drops an entry that into could not have sent, so a new key is no way around a ban.
// From a sum it takes what into has counted already, as when a queue is sent again under a new key.
func (s *Service) foldOne(tx Tx, g *game.Game, h Holding, into int64, counted map[Receipt]bool) error {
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
	for _, receipt := range h.Receipts {
		if family.Keep == game.Sum && counted[receipt.inAnyPeriod()] {
			entry.Score -= receipt.Score
		}
	}
	return s.move(tx, family, entry, h.Ladder.Row, into)
}

// move takes an entry, read with its run, to another ladder or player, and merges it with the one there.
func (s *Service) move(tx Tx, family *game.Family, moved Entry, ladder, player int64) error {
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
